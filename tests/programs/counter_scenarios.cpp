// Prints rates of kernels whose work only the counters show. By the fake's, a kernel moves 1 GB and
// does 4 GFLOP in each millisecond.
#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

/// The rows have one stack and one grid, and `factor` times the true counts.
void sweep(double factor) {
  Gpu gpu;
  for (const double ms : {1.0, 4.0}) {
    cuEventRecord(gpu.start, nullptr);
    for (int i = 0; i < 5; ++i) gpu.spin(ms);
    cuEventRecord(gpu.stop, nullptr);
    cuEventSynchronize(gpu.stop);
    gpu.read();
    const double work = factor * 5 * ms / gpu.ms;
    std::printf("size %.0f: %.1f GB/s\n", ms, work * 1e3);
    std::printf("arithmetic %.0f: %.1f GFLOP/s\n", ms, work * 4e3);
  }
}

}  // namespace

SCENARIO(exact) { sweep(1); }
SCENARIO(doubled) { sweep(2); }
SCENARIO(halved) { sweep(0.5); }

int main(int argc, char** argv) { return run_scenario(argc, argv); }
