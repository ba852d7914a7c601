// Prints the nanoseconds that one clock read takes: clock_reads KIND COUNT.
#include <sys/time.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "benchmarks/vendor_reads.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  using Clock = std::chrono::steady_clock;
  const std::string_view kind = argv[1];
  const long count = std::atol(argv[2]);
  const auto start = Clock::now();
  if (kind == "chrono") {
    for (long i = 0; i < count; ++i) Clock::now();
  } else if (kind == "gettimeofday") {
    timeval time{};
    for (long i = 0; i < count; ++i) gettimeofday(&time, nullptr);
  } else {
    read_clock_as_vendor(count);
  }
  const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
  std::printf("ns/read %.1f\n", elapsed.count() / static_cast<double>(count));
}
