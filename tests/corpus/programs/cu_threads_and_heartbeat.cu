// Two clients time their own streams with events and clocks, beside a thread that keeps a pulse.
// claim: confirmed /^client \d: ([\d.]+) ms/
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

__global__ void work(float* out, int rounds) {
  float x = threadIdx.x;
  for (int i = 0; i < rounds; ++i) x = __sinf(x) + 0.3f;
  out[threadIdx.x] = x;
}

int main() {
  float* out;
  cudaMalloc(&out, 4096);
  work<<<1, 32>>>(out, 1);
  cudaDeviceSynchronize();
  std::atomic<bool> done = false;
  std::thread pulse([&] {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (; !done; std::this_thread::sleep_for(std::chrono::milliseconds(3)))
      work<<<1, 32, 0, stream>>>(out + 512, 20000);
  });
  const auto client = [&](int id, int rounds) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int request = 0; request < 3; ++request) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < 4; ++i) work<<<16, 128, 0, stream>>>(out + 128 * id, rounds);
      cudaStreamSynchronize(stream);
      const std::chrono::duration<double, std::milli> time =
          std::chrono::steady_clock::now() - start;
      std::printf("client %d: %.3f ms\n", id, time.count());
    }
  };
  std::thread first(client, 0, 40000), second(client, 1, 170000);
  first.join();
  second.join();
  done = true;
  pulse.join();
  cudaDeviceSynchronize();
}
