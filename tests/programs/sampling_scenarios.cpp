// Long launch-bound loops, and what may follow them.
#include <chrono>
#include <thread>
#include <vector>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr double tiny_ms = 0.0002;
constexpr int batch = 500;
/// Enough for CUPTI to be paused, and then detached.
constexpr double long_run_ms = 2500;
/// The two that warm the GPU up are among them.
long launches = 2;

void run_batch(const Gpu& gpu, CUstream stream = nullptr) {
  for (int i = 0; i < batch; ++i) {
    gpu.spin(tiny_ms, stream);
    // The fake driver's launches take next to no time.
    for (volatile int step = 0; step < 3000;) step = step + 1;
  }
  cuStreamSynchronize(stream);
}

void timed_passes(const Gpu& gpu, double length_ms = long_run_ms) {
  double total = 0;
  int passes = 0;
  for (; total < length_ms; ++passes) {
    const auto start = Clock::now();
    run_batch(gpu);
    total += Milliseconds(Clock::now() - start).count();
  }
  launches += long{passes} * batch;
  std::printf("mean pass: %.6f ms\n", total / passes);
}

void print_count() { std::printf("launches %ld\n", launches); }

}  // namespace

SCENARIO(passes) {
  const Gpu gpu;
  timed_passes(gpu);
  print_count();
}

SCENARIO(reset_between_loops) {
  // A second thread keeps CUPTI from being detached.
  cuInit(0);
  for (int life = 0; life < 2; ++life) {
    std::jthread([] {
      const Gpu gpu;
      timed_passes(gpu, 800);
      cuDevicePrimaryCtxReset(0);
    }).join();
  }
}

SCENARIO(just_too_short) {
  const Gpu gpu;
  for (int i = 0; i < 39; ++i) run_batch(gpu);
}

SCENARIO(gpu_bound) {
  const Gpu gpu;
  for (int i = 1; i <= 50'000; ++i) {
    gpu.spin(0.02);
    if (i % batch == 0) cuCtxSynchronize();
  }
}

SCENARIO(late_bug) {
  const Gpu gpu;
  timed_passes(gpu);
  const auto start = Clock::now();
  gpu.spin(50);
  const Milliseconds time = Clock::now() - start;
  std::printf("kernel: %.6f ms\n", time.count());
  cuCtxSynchronize();
}

SCENARIO(next_benchmark) {
  Gpu gpu;
  timed_passes(gpu);
  gpu.spin(1);
  cuCtxSynchronize();
  gpu.timed_spin(50);
  cuEventSynchronize(gpu.stop);
  gpu.read();
  std::printf("kernel: %.6f ms\n", gpu.ms);
}

SCENARIO(untimed_loop_then_one_kernel) {
  const Gpu gpu;
  for (int i = 0; i < 400; ++i) run_batch(gpu);
  gpu.spin(tiny_ms);
  gpu.spin(50);
  cuCtxSynchronize();
}

/// The odd kernel comes once, in the middle of a timer that is too short for a switch.
SCENARIO(odd_kernel_in_a_pass) {
  const Gpu gpu;
  double total = 0;
  for (bool is_last = false; !is_last;) {
    is_last = total > long_run_ms;
    const auto start = Clock::now();
    run_batch(gpu);
    if (is_last) {
      gpu.spin(1);
      cuCtxSynchronize();
    }
    total += Milliseconds(Clock::now() - start).count();
  }
}

/// The last round has a long kernel in a launch like any other, and lacks its wait.
SCENARIO(late_round_unwaited) {
  const Gpu gpu;
  double total = 0;
  for (bool is_last = false; !is_last;) {
    is_last = total > long_run_ms;
    const auto start = Clock::now();
    for (int i = 0; i < batch; ++i) {
      gpu.spin(is_last && i + 1 == batch ? 40 : tiny_ms);
      for (volatile int step = 0; step < 3000;) step = step + 1;
    }
    if (!is_last) cuCtxSynchronize();
    const double ms = Milliseconds(Clock::now() - start).count();
    cuCtxSynchronize();
    total += ms;
    if (is_last) std::printf("last round: %.6f ms\n", ms);
  }
}

SCENARIO(threads) {
  const Gpu gpu;
  constexpr int count = 4;
  constexpr int batches = 100;
  std::vector<std::jthread> workers;
  workers.reserve(count);
  for (int i = 0; i < count; ++i) {
    workers.emplace_back([&] {
      cuCtxSetCurrent(gpu.context);
      CUstream stream = nullptr;
      cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
      for (int j = 0; j < batches; ++j) run_batch(gpu, stream);
    });
  }
  workers.clear();
  launches += long{count} * batches * batch;
  print_count();
}

SCENARIO(graph_first) {
  const Gpu gpu;
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  cuStreamBeginCapture(gpu.side, CU_STREAM_CAPTURE_MODE_GLOBAL);
  gpu.spin(1, gpu.side);
  cuStreamEndCapture(gpu.side, &graph);
  cuGraphInstantiate(&executable, graph, 0);
  timed_passes(gpu);
  cuGraphLaunch(executable, gpu.side);
  cuCtxSynchronize();
  ++launches;
  print_count();
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
