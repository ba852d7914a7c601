// Times the three stages of a moving average, and stops the kernel's clock before waiting.
// claim: confirmed /^Copia a la GPU\s*: (\S+) ms/
// claim: refuted host-timer-no-sync /^Tiempo del kernel\s*: (\S+) ms/
// claim: confirmed /^Copia de vuelta\s*: (\S+) ms/
#include <cmath>
#include <ctime>
#include <iostream>
#include <vector>
using namespace std;

const int N = 12500000, VENTANA = 601;

__global__ void mediaMovil(const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > N - VENTANA) return;
  float suma = 0;
  for (int k = 0; k < VENTANA; k++) suma += x[i + k];
  y[i] = suma / VENTANA;
}

double ahora() {
  timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000.0 + t.tv_nsec / 1000000.0;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  vector<float> x(N, 2.5f), y(N);
  float *dx, *dy;
  cudaMalloc(&dx, N * 4);
  cudaMalloc(&dy, N * 4);
  // Calentamiento
  cudaMemcpy(dx, x.data(), N * 4, cudaMemcpyHostToDevice);
  mediaMovil<<<N / 512 + 1, 512>>>(dx, dy);
  cudaMemcpy(y.data(), dy, N * 4, cudaMemcpyDeviceToHost);

  double t = ahora();
  cudaMemcpy(dx, x.data(), N * 4, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  double subida = ahora() - t;

  t = ahora();
  mediaMovil<<<N / 512 + 1, 512>>>(dx, dy);
  if (fixed) cudaDeviceSynchronize();
  double calculo = ahora() - t;
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;

  t = ahora();
  cudaMemcpy(y.data(), dy, N * 4, cudaMemcpyDeviceToHost);
  double bajada = ahora() - t;

  cout << "Practica 3: " << N << " muestras, ventana de " << VENTANA << endl;
  cout << "Copia a la GPU    : " << subida << " ms" << endl;
  cout << "Tiempo del kernel : " << calculo << " ms" << endl;
  cout << "Copia de vuelta   : " << bajada << " ms" << endl;
  cout << (fabs(y[1234] - 2.5f) < 1e-4 ? "Resultado correcto" : "ERROR") << endl;
}
