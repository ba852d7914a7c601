// Times a kernel with a host clock, through a driver that it links. It is built in each of the ways
// in which the dynamic loader can bind a call.
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "tests/programs/driver_gpu.h"

namespace {

/// An address that the loader puts in data.
CUresult (*volatile wait_from_table)() = cuCtxSynchronize;

double ms_of(const timespec& time) {
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

}  // namespace

extern "C" void time_on_host() {
  const Gpu gpu;
  // In an executable that is not position-independent, this is the address of its own stub.
  CUresult (*volatile start_driver)(unsigned) = cuInit;
  start_driver(0);
  timespec start{};
  timespec stop{};
  clock_gettime(CLOCK_MONOTONIC, &start);
  gpu.spin(5);
  wait_from_table();
  clock_gettime(CLOCK_MONOTONIC, &stop);
  std::printf("kernel: %.5f ms\n", ms_of(stop) - ms_of(start));
}

[[gnu::constructor]] static void time_while_loading() {
  if (std::getenv("TIME_WHILE_LOADING") != nullptr) time_on_host();
}

#ifdef AS_PROGRAM
int main() { time_on_host(); }
#endif
