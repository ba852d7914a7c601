// The CUDA work that the benchmarks time. Each result is a line with a name and a number.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace {

__global__ void empty() {}

template <long long nanoseconds>
__global__ void spin() {
  long long start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  for (long long now = start; now - start < nanoseconds;)
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

double microseconds_each(void (*kernel)(), long count) {
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < count; ++i) kernel<<<1, 1>>>();
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / static_cast<double>(count);
}

/// A loop of empty kernels with a wait after every thousand, timed in so many rounds.
double microseconds_in_rounds(long launches, long rounds) {
  std::chrono::duration<double, std::micro> total{};
  for (long round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (long i = 1; i <= launches / rounds; ++i) {
      empty<<<1, 1>>>();
      if (i % 1000 == 0) cudaDeviceSynchronize();
    }
    total += std::chrono::steady_clock::now() - start;
  }
  return total.count() / static_cast<double>(launches);
}

double event_pair_microseconds() {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::vector<float> times(2001);
  for (float& ms : times) {
    cudaEventRecord(start);
    spin<10'000><<<1, 1>>>();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
  }
  std::ranges::sort(times);
  return 1e3 * times[times.size() / 2];
}

}  // namespace

/// Takes `costs`, `known`, `loop LAUNCHES ROUNDS` or a number of empty kernels.
int main(int argc, char** argv) {
  const std::string work = argc > 1 ? argv[1] : "1";
  if (work == "costs") {
    microseconds_each(spin<50'000>, 500);
    std::printf("50us-kernel-us %.3f\n", microseconds_each(spin<50'000>, 4000));
    std::printf("event-pair-us %.3f\n", event_pair_microseconds());
    microseconds_each(empty, 1000);
    std::printf("empty-kernel-us %.3f\n", microseconds_each(empty, 10'000));
  } else if (work == "loop" && argc > 3) {
    microseconds_each(empty, 100);
    std::printf("empty-kernel-us %.3f\n",
                microseconds_in_rounds(std::stol(argv[2]), std::stol(argv[3])));
  } else if (work == "known") {
    for (const auto kernel : {spin<10'000>, spin<100'000>, spin<1'000'000>, spin<10'000'000>})
      microseconds_each(kernel, 21);
    microseconds_each(spin<100'000'000>, 3);
    microseconds_each(spin<1'000'000'000>, 1);
  } else {
    microseconds_each(empty, std::stol(work));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    std::printf("memory-kb %ld\nended-at %.3f\n", usage.ru_maxrss, now.count());
  }
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
