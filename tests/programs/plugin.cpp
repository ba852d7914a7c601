// A library that uses the GPU, for a program to load and unload.
#include <dlfcn.h>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

extern "C" void time_wrongly() {
  Gpu gpu;
  gpu.timed_spin(100);
  AT_LINE(gpu.read());
}

/// Looks among the libraries that this one has brought along.
extern "C" bool finds(const char* name) { return dlsym(RTLD_DEFAULT, name) != nullptr; }
