// Times the forces between bodies, and starts the clock while the warm-up is still running.
// claim: refuted host-timer-inherits-work /^32768 bodies: (\S+) ms per step$/
#include <sys/time.h>

#include "cl_setup.h"

const char* kSource = R"(
kernel void forces(global const float* x, global float* force, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int j = 0; j < n; ++j) {
    float d = x[j] - x[i], r = rsqrt(d * d + 0.01f);
    sum += d * r * r * r;
  }
  force[i] = sum;
})";

static double now_ms() {
  timeval t;
  gettimeofday(&t, nullptr);
  return t.tv_sec * 1e3 + t.tv_usec * 1e-3;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int bodies = 32768, warmups = 20, steps = 4;
  Setup cl;
  cl_kernel forces = cl.build(kSource, "forces");
  set_arguments(forces, cl.buffer(bodies, 1.0f), cl.buffer(bodies, 0.0f), bodies);

  for (int i = 0; i < warmups; ++i) cl.launch(forces, bodies);
  if (fixed) clFinish(cl.queue);

  const double begin = now_ms();
  for (int i = 0; i < steps; ++i) cl.launch(forces, bodies);
  clFinish(cl.queue);
  const double end = now_ms();

  std::printf("softening 0.01, %d warm-up steps\n", warmups);
  std::printf("%d bodies: %.3f ms per step\n", bodies, (end - begin) / steps);
}
