// Iterates the logistic map, and cuts the elapsed time to whole seconds.
// claim: refuted wrong-arithmetic /^Elapsed time: (\S+) s$/
#include <chrono>

#include "cl_setup.h"

const char* kSource = R"(
kernel void logistic(global float* state, int rounds) {
  float x = state[get_global_id(0)];
  for (int i = 0; i < rounds; ++i) x = 3.9f * x * (1 - x);
  state[get_global_id(0)] = x;
})";

int main(int argc, char**) {
  using namespace std::chrono;
  const bool fixed = argc > 1;
  const int orbits = 1 << 22, rounds = 4096, passes = 20;
  Setup cl;
  cl_kernel logistic = cl.build(kSource, "logistic");
  set_arguments(logistic, cl.buffer(orbits, 0.3f), rounds);
  cl.launch(logistic, orbits);
  clFinish(cl.queue);

  const auto t1 = high_resolution_clock::now();
  for (int pass = 0; pass < passes; ++pass) cl.launch(logistic, orbits);
  clFinish(cl.queue);
  const auto t2 = high_resolution_clock::now();

  double elapsed = duration_cast<seconds>(t2 - t1).count();
  if (fixed) elapsed = duration<double>(t2 - t1).count();
  std::printf("Orbits: %d, passes: %d\n", orbits, passes);
  std::printf("Elapsed time: %f s\n", elapsed);
}
