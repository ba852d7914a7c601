// Hashes counters, and prints the time to enqueue the kernels apart from the time to finish them.
// claim: confirmed /^enqueue time: (\S+) us per kernel$/
// claim: confirmed /^time to finish: (\S+) us per kernel$/
#include <chrono>

#include "cl_setup.h"

const char* kSource = R"(
kernel void scramble(global uint* out) {
  uint h = get_global_id(0);
  for (int i = 0; i < 1024; ++i) h = (h ^ (h >> 15)) * 2654435761u + i;
  out[get_global_id(0)] = h;
})";

int main() {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const int counters = 1 << 21, kernels = 32;
  Setup cl;
  cl_kernel scramble = cl.build(kSource, "scramble");
  set_arguments(scramble, cl.buffer(counters, 0u));
  for (int i = 0; i < 3; ++i) cl.launch(scramble, counters);
  clFinish(cl.queue);

  const auto begin = std::chrono::steady_clock::now();
  for (int i = 0; i < kernels; ++i) cl.launch(scramble, counters);
  const Microseconds queued = std::chrono::steady_clock::now() - begin;
  clFinish(cl.queue);
  const Microseconds finished = std::chrono::steady_clock::now() - begin;

  std::printf("%d kernels of %d work-items\n", kernels, counters);
  std::printf("enqueue time: %.2f us per kernel\n", queued.count() / kernels);
  std::printf("time to finish: %.2f us per kernel\n", finished.count() / kernels);
}
