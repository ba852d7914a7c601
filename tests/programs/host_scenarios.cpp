// Host timers, right and wrong, and clock reads that are no timers.
#include <omp.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <thread>
#include <vector>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

constexpr double long_ms = 200;
volatile double result = 0;

double steady_ms() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

/// `now` gives milliseconds.
template <class Now>
void time_without_waiting(const Now& now) {
  const Gpu gpu;
  const double start = now();
  gpu.spin(long_ms);
  double stop = 0;
  AT_LINE(stop = now());
  std::printf("kernel: %.5f ms\n", stop - start);
}

template <class Log>
void log_around_launch(const Log& log) {
  const Gpu gpu;
  log("begin");
  usleep(20'000);
  log("launching");
  gpu.spin(long_ms);
  usleep(3000);
  log("launched");
  usleep(3000);
  log("end");
}

}  // namespace

SCENARIO(late_thread) {
  const Gpu gpu;
  const double start = steady_ms();
  std::thread late([&] {
    usleep(50'000);
    cuCtxSetCurrent(gpu.context);
    gpu.spin(long_ms);
    cuCtxSynchronize();
  });
  cuCtxSynchronize();
  std::printf("kernel: %.5f ms\n", steady_ms() - start);
  late.join();
}

SCENARIO(many_threads) {
  const Gpu gpu;
  std::atomic<int> returned = 0;
  std::vector<std::thread> crowd(600);
  for (std::thread& thread : crowd) thread = std::thread([&] { ++returned; });
  for (std::thread& thread : crowd) thread.join();
  int seven = 7;
  void* exited = nullptr;
  void* cancelled = nullptr;
  pthread_t thread{};
  pthread_create(&thread, nullptr, [](void* value) -> void* { pthread_exit(value); }, &seven);
  pthread_join(thread, &exited);
  pthread_create(&thread, nullptr, [](void* value) { return pause(), value; }, nullptr);
  pthread_cancel(thread);
  pthread_join(thread, &cancelled);
  std::printf("%d returned, %d, %s\n", returned.load(), *static_cast<int*>(exited),
              cancelled == PTHREAD_CANCELED ? "cancelled" : "returned");
}

SCENARIO(by_chrono) { time_without_waiting(steady_ms); }
SCENARIO(by_openmp) {
  time_without_waiting([] { return omp_get_wtime() * 1e3; });
}
SCENARIO(by_gettimeofday) {
  time_without_waiting([] {
    timeval time{};
    gettimeofday(&time, nullptr);
    return static_cast<double>(time.tv_sec % 100'000 * 1'000'000 + time.tv_usec) / 1e3;
  });
}
SCENARIO(by_timespec_get) {
  time_without_waiting([] {
    std::timespec time{};
    std::timespec_get(&time, TIME_UTC);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  });
}

SCENARIO(by_cpu_clock) {
  const Gpu gpu;
  const std::clock_t start = std::clock();
  gpu.spin(long_ms);
  usleep(250'000);
  cuCtxSynchronize();
  std::printf("%.6f s\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

namespace {

double milliseconds_in(const timeval& time) {
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
}

double milliseconds_in(std::clock_t ticks) {
  return 1e3 * static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

/// Works on the CPU for a while, and sleeps until the GPU is done.
void work_and_sleep(const Gpu& gpu) {
  gpu.spin(long_ms);
  for (int i = 0; i < 10'000'000; ++i) result = result + 1;
  usleep(200'000);
  cuCtxSynchronize();
}

}  // namespace

SCENARIO(by_getrusage) {
  const Gpu gpu;
  rusage start{};
  rusage stop{};
  getrusage(RUSAGE_SELF, &start);
  work_and_sleep(gpu);
  getrusage(RUSAGE_SELF, &stop);
  std::printf("kernel: %.3f ms\n",
              milliseconds_in(stop.ru_utime) - milliseconds_in(start.ru_utime));
}

SCENARIO(by_cpu_ticks) {
  const Gpu gpu;
  tms start{};
  tms stop{};
  times(&start);
  work_and_sleep(gpu);
  times(&stop);
  std::printf("kernel: %.3f ms\n",
              milliseconds_in(stop.tms_utime + stop.tms_stime - start.tms_utime - start.tms_stime));
}

SCENARIO(by_wall_ticks) {
  const Gpu gpu;
  tms unused{};
  const std::clock_t start = times(&unused);
  work_and_sleep(gpu);
  std::printf("kernel: %.3f ms\n", milliseconds_in(times(&unused) - start));
}

SCENARIO(by_wall_ticks_without_waiting) {
  const Gpu gpu;
  tms unused{};
  const std::clock_t start = times(&unused);
  gpu.spin(long_ms);
  std::printf("kernel: %.3f ms\n", milliseconds_in(times(&unused) - start));
}

namespace {

[[gnu::noinline]] void visit_leaf(const Gpu& gpu, unsigned path, int depth) {
  if (depth == 0) {
    const double start = steady_ms();
    gpu.spin(0.01);
    cuCtxSynchronize();
    result = steady_ms() - start;
  } else if (path % 2 == 0) {
    visit_leaf(gpu, path / 2, depth - 1);
    result = result + 1;
  } else {
    visit_leaf(gpu, path / 2, depth - 1);
    result = result * 3;
  }
}

}  // namespace

SCENARIO(times_leaves_of_a_tree) {
  const Gpu gpu;
  for (unsigned path = 0; path < 1000; ++path) visit_leaf(gpu, path, 20);
}

SCENARIO(measures_memory) {
  const Gpu gpu;
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_SELF, &before);
  gpu.spin(long_ms);
  getrusage(RUSAGE_SELF, &after);
  std::printf("grew by %ld KB\n", after.ru_maxrss - before.ru_maxrss);
}

SCENARIO(prints_only_throughput) {
  const Gpu gpu;
  const double start = steady_ms();
  gpu.spin(long_ms);
  std::printf("%.1f GB/s\n", 1 / (steady_ms() - start));
}

SCENARIO(two_unprinted_timers) {
  const Gpu gpu;
  double start = steady_ms();
  gpu.spin(5);
  cuCtxSynchronize();
  result = steady_ms() - start;
  cuMemsetD8(gpu.memory, 0, 4);
  cuCtxSynchronize();
  start = steady_ms();
  gpu.spin(10);
  cuCtxSynchronize();
  result = steady_ms() - start;
}

SCENARIO(inherits_warm_up) {
  const Gpu gpu;
  gpu.spin(long_ms);
  const double start = steady_ms();
  gpu.spin(5);
  cuCtxSynchronize();
  std::printf("%.4f ms\n", steady_ms() - start);
}

SCENARIO(wrong_unit) {
  const Gpu gpu;
  const double start = steady_ms();
  gpu.spin(20);
  cuCtxSynchronize();
  std::fprintf(stderr, "\x1b[32m%.7f\x1b[0m ms\n", (steady_ms() - start) / 1e3);
}

SCENARIO(launches_from_workers) {
  const Gpu gpu;
  const double start = steady_ms();
  std::thread([&] {
    cuCtxSetCurrent(gpu.context);
    gpu.spin(long_ms);
  }).join();
  std::printf("%.4f ms\n", steady_ms() - start);
}

SCENARIO(logs_dates) {
  log_around_launch([](const char* text) {
    timeval time{};
    gettimeofday(&time, nullptr);
    std::printf("%.24s %s\n", std::ctime(&time.tv_sec), text);
  });
}
SCENARIO(logs_clock_values) {
  log_around_launch([](const char* text) { std::printf("%.3f %s\n", steady_ms(), text); });
}
SCENARIO(logs_stamps) {
  log_around_launch([](const char* text) {
    static const double first = steady_ms();
    std::printf("[%9.6f] %s\n", (steady_ms() - first) / 1e3, text);
  });
}
SCENARIO(logs_running_total) {
  const double first = steady_ms();
  log_around_launch(
      [&](const char* text) { std::printf("%s at %.4f ms\n", text, steady_ms() - first); });
}

SCENARIO(shows_progress) {
  const Gpu gpu;
  const double start = steady_ms();
  for (int step = 0; step < 10; ++step) {
    gpu.spin(20);
    std::printf("step %d, %.4f ms so far\n", step, steady_ms() - start);
  }
}

SCENARIO(waits_with_timeouts) {
  const Gpu gpu;
  std::mutex mutex;
  std::condition_variable nothing;
  std::unique_lock lock(mutex);
  nothing.wait_for(lock, std::chrono::milliseconds(1));
  gpu.spin(long_ms);
  nothing.wait_for(lock, std::chrono::milliseconds(1));
}

SCENARIO(has_heartbeat_thread) {
  const Gpu gpu;
  std::atomic<bool> done = false;
  const std::jthread heartbeat([&] {
    while (!done) {
      const double start = steady_ms();
      usleep(2000);
      std::printf("beat %.4f ms\n", steady_ms() - start);
    }
  });
  for (int i = 0; i < 5; ++i, usleep(3000)) gpu.spin(20);
  done = true;
}

#define ADD_TIME(total, statement)           \
  do {                                       \
    const double start = steady_ms();        \
    statement;                               \
    AT_LINE((total) += steady_ms() - start); \
  } while (false)

SCENARIO(macro_in_a_loop) {
  const Gpu gpu;
  double total = 0;
  for (int i = 0; i < 5; ++i) {
    ADD_TIME(total, gpu.spin(long_ms / 4));
    cuCtxSynchronize();
  }
  std::printf("mean: %.6f ms\n", total / 5);
}

SCENARIO(macro_unprinted) {
  const Gpu gpu;
  double total = 0;
  ADD_TIME(total, gpu.spin(long_ms));
  result = total;
}

#define WARM_UP_AND_ADD_TIME(total, statement) \
  statement;                                   \
  cuCtxSynchronize();                          \
  ADD_TIME(total, statement)

SCENARIO(macro_with_warm_up) {
  const Gpu gpu;
  double total = 0;
  const volatile int rounds = 3;  // Keeps the loop a loop.
  for (int i = 0; i < rounds; ++i) {
    WARM_UP_AND_ADD_TIME(total, gpu.spin(long_ms / 4));
    cuCtxSynchronize();
  }
  result = total;
}

#define STAMP_AND_LAUNCH(gpu) (steady_ms(), (gpu).spin(long_ms / 4))

/// As a compiler leaves a loop that it has unrolled.
SCENARIO(stamps_on_one_line) {
  const Gpu gpu;
  STAMP_AND_LAUNCH(gpu), STAMP_AND_LAUNCH(gpu), STAMP_AND_LAUNCH(gpu), STAMP_AND_LAUNCH(gpu);
  cuCtxSynchronize();
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
