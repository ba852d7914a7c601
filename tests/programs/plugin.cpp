// A library that uses the GPU, for a program to load and unload.
#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

extern "C" void time_wrongly() {
  Gpu gpu;
  gpu.timed_spin(100);
  AT_LINE(gpu.read());
}
