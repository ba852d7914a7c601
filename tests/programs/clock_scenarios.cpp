// Hard places for a clock hook.
#include <sys/time.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

using Clock = std::chrono::steady_clock;

SCENARIO(reads_in_signal_handlers) {
  static std::atomic<int> handled = 0;
  const Gpu gpu;
  std::signal(SIGALRM, [](int /*signal*/) {
    timespec time{};
    if (clock_gettime(CLOCK_MONOTONIC, &time) == 0) ++handled;
  });
  const itimerval often{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &often, nullptr);
  while (handled < 2000) {
    [[maybe_unused]] const std::string allocated(1000, 'x');
    Clock::now();
    cuEventRecord(gpu.start, nullptr);
  }
  std::signal(SIGALRM, SIG_IGN);
  std::puts("finished");
}

SCENARIO(allocates_in_threads) {
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (std::size_t size = 1; size < 20'000; ++size) {
        [[maybe_unused]] const std::string allocated(size * 7, 'x');
        Clock::now();
      }
    });
  }
  std::puts("finished");
}

SCENARIO(keeps_results_and_errno) {
  timespec time{};
  errno = EDOM;
  std::time_t stored = 0;
  const bool is_same = std::time(&stored) == stored && clock_gettime(CLOCK_REALTIME, &time) == 0 &&
                       errno == EDOM && clock_gettime(12345, &time) == -1 && errno == EINVAL;
  std::puts(is_same ? "finished" : "changed");
}

SCENARIO(spins_then_times) {
  const Gpu gpu;
  Clock::time_point start;
  for (int i = 0; i < 3'000'000; ++i) start = Clock::now();
  gpu.spin(5);
  cuCtxSynchronize();
  std::printf("%.5f ms\n", std::chrono::duration<double, std::milli>(Clock::now() - start).count());
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
