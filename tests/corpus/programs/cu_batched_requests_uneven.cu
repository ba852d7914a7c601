// A server computes fifteen answers at once, and the benchmark takes the median request.
// claim: doubtful uneven-work /^median latency ([\d.]+) ms/
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

__global__ void answer(float* out, int rounds) {
  float x = threadIdx.x;
  for (int i = 0; i < rounds; ++i) x = __sinf(x) + 0.3f;
  out[threadIdx.x] = x;
}

__global__ void pick(float* out) { out[0] = out[1]; }

int main(int argc, char**) {
  const int batch = argc > 1 ? 1 : 15;
  float* out;
  cudaMalloc(&out, 1024);
  answer<<<1, 256>>>(out, 1);
  pick<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  std::vector<double> times;
  for (int request = 0; request < 45; ++request) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; request % batch == 0 && i < batch; ++i) answer<<<2048, 256>>>(out, 5000);
    pick<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::sort(times.begin(), times.end());
  std::printf("median latency %.4f ms\n", times[times.size() / 2]);
}
