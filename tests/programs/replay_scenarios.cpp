// Programs whose numbers only a replay of their clocks can tie. With BUG set, each
// lacks a wait or has some other fault.
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

bool has_bug() { return std::getenv("BUG") != nullptr; }

[[gnu::always_inline]] inline double now_ms() {
  return std::chrono::duration<double, std::milli>(Clock::now().time_since_epoch()).count();
}

[[gnu::noinline]] double timed_ms(const Gpu& gpu, double length, bool waits,
                                  CUstream stream = nullptr) {
  const double start = now_ms();
  gpu.spin(length, stream);
  if (waits) cuStreamSynchronize(stream);
  const double stop = now_ms();
  cuStreamSynchronize(stream);
  return stop - start;
}

/// No formula of gputrace's gives it. A time of 40 ms gives 20.
double score_of(double ms) { return std::sqrt(10 * ms); }

/// The real time, which no hook sees.
double real_ms() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

}  // namespace

SCENARIO(host_clock) {
  const Gpu gpu;
  std::printf("score %.2f\n", score_of(timed_ms(gpu, 40, !has_bug())));
}

SCENARIO(date) {
  const Gpu gpu;
  timeval start{};
  timeval stop{};
  gettimeofday(&start, nullptr);
  gpu.spin(40);
  if (!has_bug()) cuCtxSynchronize();
  gettimeofday(&stop, nullptr);
  cuCtxSynchronize();
  std::printf("score %.2f\n", score_of(static_cast<double>(stop.tv_sec - start.tv_sec) * 1e3 +
                                       static_cast<double>(stop.tv_usec - start.tv_usec) / 1e3));
}

SCENARIO(event_read_early) {
  Gpu gpu;
  gpu.timed_spin(40);
  if (!has_bug()) cuEventSynchronize(gpu.stop);
  gpu.read();
  std::printf("score %.2f\n", score_of(gpu.ms));
  cuCtxSynchronize();
}

SCENARIO(wrong_stream) {
  Gpu gpu;
  cuEventRecord(gpu.start, nullptr);
  gpu.spin(40, has_bug() ? gpu.side : nullptr);
  cuEventRecord(gpu.stop, nullptr);
  cuCtxSynchronize();
  gpu.read();
  std::printf("score %.2f\n", score_of(gpu.ms));
}

SCENARIO(inherits) {
  const Gpu gpu;
  if (has_bug()) gpu.spin(200);
  std::printf("score %.2f\n", score_of(timed_ms(gpu, 40, true)));
}

// Only a real driver takes long to make a context.
SCENARIO(cold_start) {
  std::unique_ptr<Gpu> gpu = has_bug() ? nullptr : std::make_unique<Gpu>();
  double sum = 0;
  for (int i = 0; i < 2; ++i) {
    const double start = now_ms();
    if (!gpu) gpu = std::make_unique<Gpu>();
    gpu->spin(20);
    cuCtxSynchronize();
    sum += now_ms() - start;
  }
  std::printf("score %.2f\n", score_of(sum));
}

SCENARIO(laps) {
  const Gpu gpu;
  double smooth = 0;
  double last = now_ms();
  for (int step = 0; step < 4; ++step) {
    gpu.spin(40);
    if (!has_bug()) cuCtxSynchronize();
    const double now = now_ms();
    smooth = step == 0 ? now - last : 0.7 * smooth + 0.3 * (now - last);
    last = now;
  }
  cuCtxSynchronize();
  std::printf("score %.2f\n", score_of(smooth));
}

SCENARIO(on_two_threads) {
  const Gpu gpu;
  std::array<double, 2> sums{};
  const auto work = [&](std::size_t index, CUstream stream) {
    cuCtxSetCurrent(gpu.context);
    for (int i = 0; i < 2; ++i)
      sums.at(index) += timed_ms(gpu, 20, index == 1 || !has_bug(), stream);
  };
  CUstream other = nullptr;
  cuStreamCreate(&other, CU_STREAM_NON_BLOCKING);
  std::thread first(work, 0, gpu.side);
  std::thread second(work, 1, other);
  first.join();
  second.join();
  std::printf("score %.2f\nother %.2f\n", score_of(sums[0]), score_of(sums[1]));
}

SCENARIO(in_children) {
  for (const bool is_first : {true, false}) {
    if (fork() == 0) {
      const Gpu gpu;
      std::printf(is_first ? "other %.2f\n" : "score %.2f\n",
                  score_of(timed_ms(gpu, is_first ? 10 : 40, is_first || !has_bug())));
      return;
    }
    wait(nullptr);
  }
}

SCENARIO(several_timers) {
  const Gpu gpu;
  const double first = now_ms();
  gpu.spin(40);
  cuCtxSynchronize();
  const double slow = now_ms() - first;
  const double fast = timed_ms(gpu, 10, !has_bug());
  const double third = now_ms();
  gpu.spin(20);
  cuCtxSynchronize();
  const double apart = now_ms() - third;
  std::printf("speedup %.2fx\nshare %.1f%%\n", slow / fast, 100 * apart / 83.3);
}

SCENARIO(decoys) {
  const Gpu gpu;
  const double start = now_ms();
  std::this_thread::sleep_for(20ms);
  const double host_ms = now_ms() - start;
  const auto whole_ms = static_cast<int>(timed_ms(gpu, 20.4, true));
  std::printf("took %.3f ms\n", timed_ms(gpu, 10, !has_bug()));
  std::printf("camera: %.2f FPS\nlast release: %d ms\n", 29.97, 3);
  std::printf("parser: %.1f MB/s\n", 7341.77 / std::sqrt(host_ms));
  std::printf("cut: %.3f items/s\n", 977.1 / std::sqrt(whole_ms));
  // It grows from run to run.
  std::printf("remote: %.4f ms\n", std::fmod(real_ms(), 1e7) / 1e3);
}

SCENARIO(in_another_unit) {
  const Gpu gpu;
  std::printf("smoothed: %.3f us\n", std::sqrt(timed_ms(gpu, 10, true) * timed_ms(gpu, 11, true)));
}

// It fails if a clock runs backwards, or if a sleep, a timeout or a date is not the real one.
SCENARIO(keeps_time) {
  const Gpu gpu;
  std::mutex mutex;
  double latest = 0;
  const auto check_order = [&] {
    for (int i = 0; i < 200; ++i) {
      const std::scoped_lock lock(mutex);
      if (const double now = now_ms(); now < std::exchange(latest, now)) std::_Exit(3);
    }
  };
  double sum = 0;
  for (int i = 0; i < 10; ++i) {
    const double start = now_ms();
    gpu.spin(50);
    sum += now_ms() - start;
  }
  std::thread other(check_order);
  check_order();
  other.join();
  std::unique_lock lock(mutex);
  const double before = real_ms();
  std::condition_variable().wait_until(lock, Clock::now() + 100ms, [] { return false; });
  if (const double waited = real_ms() - before; waited < 99 || waited > 450) std::_Exit(4);
  const std::time_t date = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  if (std::localtime(&date) == nullptr || std::abs(std::time(nullptr) - date) > 1) std::_Exit(5);
  cuCtxSynchronize();
  std::printf("score %.2f\n", score_of(sum));
}

// As a harness does, it repeats the work until that takes long enough.
SCENARIO(adapts) {
  const Gpu gpu;
  for (int count = 1;; count *= 2) {
    const double start = now_ms();
    for (int i = 0; i < count; ++i) gpu.spin(4);
    if (!has_bug()) cuCtxSynchronize();
    const double ms = now_ms() - start;
    cuCtxSynchronize();
    if (ms < 50 && count < 64) continue;
    std::printf("checksum %d\nroot of each: %.4f ms\n", count * 7919 % 1013, std::sqrt(ms / count));
    return;
  }
}

SCENARIO(in_a_file) {
  const Gpu gpu;
  const double score = score_of(timed_ms(gpu, 40, false));
  std::ofstream("result.json") << R"({"user": ")" << std::getenv("PATIENT") << R"(", "weight": )"
                               << 4711.0 + 0.5 << R"(, "latency_ms": )" << score << "}\n";
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
