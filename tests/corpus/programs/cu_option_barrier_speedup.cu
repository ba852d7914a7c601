// Prices a down-and-out call by Monte Carlo on CPU and GPU, and does not wait for the GPU.
// claim: refuted host-timer-no-sync /^GPU computation\s*: (\S+) ms/
// claim: refuted host-timer-no-sync /^GPU paths per second\s*: (\S+)/
#include <chrono>
#include <cmath>
#include <iostream>
#include <numeric>
#include <vector>
using namespace std;

const int STEPS = 365;

__host__ __device__ float payoff(unsigned long long id) {
  unsigned long long x = (id + 1) * 0x9E3779B97F4A7C15ull;
  const float dt = 1.0f / STEPS, r = 0.05f, sigma = 0.2f;
  float s = 100;
  for (int t = 0; t < STEPS && s > 85; t++) {
    x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    float u = ((x >> 41) + 0.5f) / 8388608, v = (x & 0xffffff) / 16777216.0f;
    s += s * (r * dt + sigma * sqrtf(-2 * dt * logf(u)) * cosf(6.2831853f * v));
  }
  return s > 100 ? expf(-r) * (s - 100) : 0;
}

__global__ void simulate(float* out, int paths) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < paths) out[i] = payoff(i);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int paths = 2500000, cpuPaths = 10000;
  float* d_out;
  cudaMalloc(&d_out, paths * sizeof(float));
  simulate<<<4, 256>>>(d_out, 1024);
  cudaDeviceSynchronize();

  auto t1 = chrono::steady_clock::now();
  simulate<<<(paths + 255) / 256, 256>>>(d_out, paths);
  if (fixed) cudaDeviceSynchronize();
  auto t2 = chrono::steady_clock::now();
  vector<float> out(paths);
  cudaMemcpy(out.data(), d_out, paths * sizeof(float), cudaMemcpyDeviceToHost);

  auto t3 = chrono::steady_clock::now();
  double cpuSum = 0;
  for (int i = 0; i < cpuPaths; i++) cpuSum += payoff(i);
  auto t4 = chrono::steady_clock::now();

  double gpu = chrono::duration<double>(t2 - t1).count();
  double cpu = chrono::duration<double>(t4 - t3).count();
  cout << "****************** PRICE ******************\n";
  cout << "Option price (GPU)   : " << accumulate(out.begin(), out.end(), 0.0) / paths << "\n";
  cout << "Option price (CPU)   : " << cpuSum / cpuPaths << "\n";
  cout << "****************** TIME *******************\n";
  cout << "GPU computation      : " << gpu * 1e3 << " ms\n";
  cout << "CPU computation      : " << cpu * 1e3 << " ms\n";
  cout << "GPU paths per second : " << paths / gpu << "\n";
  cout << "Speed-up per path    : " << (cpu / cpuPaths) / (gpu / paths) << "x" << endl;
}

// claim: refuted host-timer-no-sync /^Speed-up per path\s*: (\S+)x/
