// Programs for `gputrace verify`.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>
#include <tuple>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

[[gnu::always_inline]] inline double now_ms() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

/// Lacks the wait for a kernel of 40 ms.
double unwaited_ms(const Gpu& gpu, CUstream stream = nullptr) {
  const double start = now_ms();
  gpu.spin(40, stream);
  const double stop = now_ms();
  cuCtxSynchronize();
  return stop - start;
}

double waited_ms(const Gpu& gpu, double length) {
  const double start = now_ms();
  gpu.spin(length);
  cuCtxSynchronize();
  return now_ms() - start;
}

/// Counted from zero, in a named pipe that the test holds open. No later run can change a file.
int runs_so_far() {
  const int pipe = open("runs", O_RDWR);
  int runs = 0;
  ioctl(pipe, FIONREAD, &runs);
  std::ignore = write(pipe, "x", 1);
  close(pipe);
  return runs;
}

}  // namespace

SCENARIO(unwaited) {
  const Gpu gpu;
  std::printf("good %.4f ms\n", waited_ms(gpu, 30));
  std::printf("pid %d: %.2f frames/s\n", getpid(), 4000 / unwaited_ms(gpu, gpu.side));
}

SCENARIO(right) {
  const Gpu gpu;
  runs_so_far();
  std::printf("good %.4f ms\n", waited_ms(gpu, 30));
}

SCENARIO(inherits) {
  const Gpu gpu;
  gpu.spin(100);
  std::printf("took %.4f ms\n", waited_ms(gpu, 40));
}

SCENARIO(unwaited_warm_up) {
  const Gpu gpu;
  gpu.spin(100);
  std::printf("took %.4f ms\n", unwaited_ms(gpu));
}

SCENARIO(event_read_early) {
  Gpu gpu;
  gpu.timed_spin(40);
  gpu.read();
  std::printf("took %.4f ms\n", gpu.ms);
  cuCtxSynchronize();
}

SCENARIO(stopped_by_a_thread_without_context) {
  const Gpu gpu;
  const double start = now_ms();
  gpu.spin(40, gpu.side);
  std::thread([&] { std::printf("took %.4f ms\n", now_ms() - start); }).join();
  cuCtxSynchronize();
}

SCENARIO(launched_on_another_threads_default_stream) {
  const Gpu gpu;
  std::atomic<int> stage = 0;
  double start = 0;
  std::thread launcher([&] {
    cuCtxSetCurrent(gpu.context);
    start = now_ms();
    gpu.spin(40, CU_STREAM_PER_THREAD);
    stage = 1;
    while (stage == 1) std::this_thread::yield();
    cuCtxSynchronize();
  });
  while (stage == 0) std::this_thread::yield();

  std::printf("took %.4f ms\n", now_ms() - start);
  stage = 2;
  launcher.join();
}

SCENARIO(stream_destroyed) {
  const Gpu gpu;
  const double start = now_ms();
  gpu.spin(40, gpu.side);
  cuStreamDestroy(gpu.side);
  std::printf("took %.4f ms\n", now_ms() - start);
  cuCtxSynchronize();
}

SCENARIO(stops_under_capture) {
  const Gpu gpu;
  const double start = now_ms();
  gpu.spin(40, gpu.side);
  cuStreamBeginCapture(gpu.side, CU_STREAM_CAPTURE_MODE_GLOBAL);
  std::printf("took %.4f ms\n", now_ms() - start);
  gpu.spin(1, gpu.side);
  CUgraph graph = nullptr;
  if (cuStreamEndCapture(gpu.side, &graph) != CUDA_SUCCESS || graph == nullptr) std::exit(3);
  cuCtxSynchronize();
}

SCENARIO(blocked_on_purpose) {
  const Gpu gpu;
  static std::atomic<bool> is_open = false;
  const double start = now_ms();
  cuLaunchHostFunc(
      gpu.side,
      [](void*) {
        while (!is_open) std::this_thread::yield();
      },
      nullptr);
  gpu.spin(10, gpu.side);
  std::printf("gated %.4f ms\n", now_ms() - start);
  is_open = true;
  cuCtxSynchronize();
  std::printf("took %.4f ms\n", unwaited_ms(gpu));
}

SCENARIO(odd_formulas) {
  const Gpu gpu;
  const double ms = unwaited_ms(gpu);
  std::printf("speedup %.1fx\nadjusted time %.5f ms\n", 200 / ms, 10 * std::sqrt(ms) + 0.123);
  std::printf("checksum %d\n", 1 + runs_so_far() % 2 * 1000);
}

// Its second run stands out, as noise may.
SCENARIO(noisy) {
  const Gpu gpu;
  constexpr std::array lengths{2.1317, 9.7731, 2.2243, 1.9319, 4.1123};
  std::printf("took %.4f ms\n", unwaited_ms(gpu));
  std::printf("remote GPU time %.4f ms\n", lengths.at(static_cast<std::size_t>(runs_so_far())));
}

SCENARIO(result_files) {
  const Gpu gpu;
  const double ms = unwaited_ms(gpu);
  std::ofstream("table.csv", std::ios::app) << "blur," << ms << '\n';
  if (!std::filesystem::create_directory("logs")) std::exit(3);
  std::ofstream("logs/run-" + std::to_string(getpid()) + ".json")
      << R"({"frames_per_s": )" << 4000 / ms << "}\n";
}

SCENARIO(reads_length) {
  const Gpu gpu;
  double length = 0;
  for (double part = 0; std::cin >> part;) length += part;
  const double start = now_ms();
  gpu.spin(length);
  std::printf("took %.4f ms\n", now_ms() - start);
  cuCtxSynchronize();
}

SCENARIO(fails_later) {
  const Gpu gpu;
  const int run = runs_so_far();
  std::ofstream("result.txt") << "run " << run << " took " << unwaited_ms(gpu) << " ms\n";
  if (run == 0) return;
  std::fputs("out of luck\n", stderr);
  std::exit(7);
}

SCENARIO(differs_later) {
  const Gpu gpu;
  const double ms = unwaited_ms(gpu);
  std::printf(runs_so_far() == 0 ? "took %.4f ms\n" : "cached, %.4f ms\n", ms);
}

SCENARIO(hangs_later) {
  const Gpu gpu;
  const int run = runs_so_far();
  std::ofstream("result.txt") << "run " << run << " took " << unwaited_ms(gpu) << " ms\n";
  if (run == 0) return;
  std::ofstream("pid") << getpid() << '\n';  // A named pipe.
  pause();
}

// Host work hides the missing wait in the first run, as a cold file cache might.
SCENARIO(lucky_at_first) {
  const Gpu gpu;
  const bool is_first = runs_so_far() == 0;
  const double start = now_ms();
  gpu.spin(40);
  if (is_first) std::this_thread::sleep_for(std::chrono::milliseconds(60));
  std::printf("took %.4f ms\n", now_ms() - start);
  cuCtxSynchronize();
}

// Alone it prints two thirds of its kernel's time, and a speed-up that it does not have.
SCENARIO(lucky_side) {
  const Gpu gpu;
  const bool is_first = runs_so_far() == 0;
  const double start = now_ms();
  gpu.spin(90);
  std::this_thread::sleep_for(std::chrono::milliseconds(is_first ? 110 : 56));
  const double mine = now_ms() - start;
  cuCtxSynchronize();
  const double theirs = waited_ms(gpu, 90);
  std::printf("mine %.4f ms\ntheirs %.4f ms\nspeedup %.4fx\n", mine, theirs, theirs / mine);
}

SCENARIO(works_less_later) {
  const Gpu gpu;
  std::printf("took %.4f ms\n", waited_ms(gpu, runs_so_far() == 0 ? 300 : 0.1));
}

SCENARIO(warm_cache) {
  Gpu gpu;
  const double start = now_ms();
  std::printf("host %.4f ms\n", waited_ms(gpu, 30));
  gpu.timed_spin(30);
  cuEventSynchronize(gpu.stop);
  gpu.read();
  std::printf("copy %.4f ms, %.3f GB/s\n", gpu.ms, 45'000 / gpu.ms);
  std::printf("total %.4f ms\n", now_ms() - start);
}

SCENARIO(times_a_device_that_is_not_current) {
  Gpu gpu;
  CUcontext other = nullptr;
  cuDevicePrimaryCtxRetain(&other, 1);
  cuCtxSetCurrent(other);
  gpu.timed_spin(30, gpu.side);
  cuEventSynchronize(gpu.stop);
  gpu.read();
  std::printf("copy %.4f ms\n", gpu.ms);
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
