// Google Benchmark, with a wait in its loop if the argument is `fixed`, and otherwise after it.
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "tests/programs/driver_gpu.h"

namespace {

bool waits = false;

void spin(benchmark::State& state) {
  const Gpu gpu;
  for ([[maybe_unused]] auto pass : state) {
    gpu.spin(static_cast<double>(state.range(0)));
    if (waits) cuCtxSynchronize();
  }
  cuCtxSynchronize();
  if (std::getenv("PRINTS_RATE") != nullptr) state.SetItemsProcessed(1000 * state.iterations());
}
BENCHMARK(spin)->Arg(20)->Arg(50)->Iterations(3);

}  // namespace

int main(int argc, char** argv) {
  waits = argc > 1;
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
