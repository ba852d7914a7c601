// Shapes of program whose cost must grow no faster than their size, which is the second argument.
#include <chrono>
#include <string>
#include <thread>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

unsigned size = 0;

double time_kernel(const Gpu& gpu) {
  const auto start = std::chrono::steady_clock::now();
  gpu.spin(0.02);
  cuCtxSynchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

[[gnu::noinline]] double search(const Gpu& gpu, unsigned leaf, int levels) {
  if (levels == 0) return time_kernel(gpu);
  if (leaf % 2 == 0) return 1e-12 + search(gpu, leaf / 2, levels - 1);
  return search(gpu, leaf / 2, levels - 1) * (1 + 1e-12);
}

/// The same with a function for each level, so that no two paths fold into one.
template <int levels>
[[gnu::noinline]] double dispatch(const Gpu& gpu, unsigned leaf) {
  if constexpr (levels == 0) {
    return time_kernel(gpu);
  } else {
    if (leaf % 2 == 0) return 1e-12 + dispatch<levels - 1>(gpu, leaf / 2);
    return dispatch<levels - 1>(gpu, leaf / 2) * (1 + 1e-12);
  }
}

template <int places>
[[gnu::always_inline]] inline void launch_from(const Gpu& gpu) {
  gpu.spin(0.0001);
  if constexpr (places > 1) launch_from<places - 1>(gpu);
}

template <class Time>
void print_total(const Time& time) {
  const Gpu gpu;
  double total = 0;
  for (unsigned i = 0; i < size; ++i) total += time(gpu, i);
  std::printf("total %.4f ms\n", total);
}

}  // namespace

// NOLINTBEGIN(misc-use-anonymous-namespace): a scenario is a static function
SCENARIO(runs) {
  print_total([](const Gpu& gpu, unsigned) { return time_kernel(gpu); });
}

/// Each timer run holds a thousand launches, from 250 places.
SCENARIO(launches) {
  print_total([](const Gpu& gpu, unsigned) {
    const auto start = std::chrono::steady_clock::now();
    for (unsigned i = 0; i < 4; ++i) launch_from<250>(gpu);
    cuCtxSynchronize();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  });
}

SCENARIO(recursion) {
  print_total([](const Gpu& gpu, unsigned i) { return search(gpu, i, 24); });
}

SCENARIO(stacks) { print_total(dispatch<18>); }

SCENARIO(threads) {
  const Gpu gpu;
  for (unsigned i = 0; i < size; ++i) {
    std::thread([&] {
      cuCtxSetCurrent(gpu.context);
      std::printf("request took %.4f ms\n", time_kernel(gpu));
    }).join();
  }
}

SCENARIO(event_runs) {
  Gpu gpu;
  double total = 0;
  for (unsigned i = 0; i < size; ++i) {
    gpu.timed_spin(0.02);
    cuEventSynchronize(gpu.stop);
    gpu.read();
    total += gpu.ms;
  }
  std::printf("total %.4f ms\n", total);
}

SCENARIO(base_event) {
  Gpu gpu;
  cuEventRecord(gpu.start, nullptr);
  for (unsigned i = 0; i < size; ++i) {
    gpu.spin(0.02);
    cuEventRecord(gpu.stop, nullptr);
    cuEventSynchronize(gpu.stop);
    gpu.read();
    std::printf("elapsed %.4f ms\n", gpu.ms);
  }
}

// NOLINTEND(misc-use-anonymous-namespace)

int main(int argc, char** argv) {
  size = argc > 2 ? static_cast<unsigned>(std::stoul(argv[2])) : 0;
  return run_scenario(argc, argv);
}
