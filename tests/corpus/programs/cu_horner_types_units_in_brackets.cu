// Evaluates a polynomial in three types through a template, with units in bracketed headings.
// claim: confirmed /^(?:int|float|double)\s+\d+\s+(\S+)\s+\S+$/
// claim: confirmed /^(?:int|float|double)\s+\d+\s+\S+\s+(\S+)$/
#include <iomanip>
#include <iostream>

template <typename T>
__global__ void horner(T* x, int degree) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  T at = x[i], value = 1;
  for (int k = 0; k < degree; ++k) value = value * at + T(3);
  x[i] = value - T(3);
}

template <typename T>
void row(const char* type, int degree) {
  const int n = 1 << 24;
  T* x;
  cudaMalloc(&x, n * sizeof(T));
  cudaMemset(x, 0, n * sizeof(T));
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  horner<<<n / 256, 256>>>(x, degree);
  cudaDeviceSynchronize();
  cudaEventRecord(start);
  horner<<<n / 256, 256>>>(x, degree);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  std::cout << std::left << std::setw(8) << type << std::right << std::setw(8) << degree
            << std::setw(14) << ms * 1e3 << std::setw(16) << 2e-6 * n * degree / ms << '\n';
  cudaFree(x);
}

int main() {
  std::cout << "type      degree     time [us]    rate [Gop/s]\n";
  row<int>("int", 1500);
  row<float>("float", 1500);
  row<double>("double", 1500);
}
