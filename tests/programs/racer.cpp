// Prints the mean time of a kernel: racer LABEL MILLISECONDS [forget].
#include <cstdio>
#include <cstdlib>

#include "tests/programs/driver_gpu.h"

int main(int argc, char** argv) {
  constexpr int repeats = 10;
  Gpu gpu;
  cuEventRecord(gpu.start, nullptr);
  for (int i = 0; i < repeats; ++i) gpu.spin(std::strtod(argv[2], nullptr));
  cuEventRecord(gpu.stop, nullptr);
  if (argc < 4) cuEventSynchronize(gpu.stop);
  gpu.read();
  std::printf("%s: %.5f ms\n", argv[1], gpu.ms / repeats);
  cuCtxSynchronize();
}
