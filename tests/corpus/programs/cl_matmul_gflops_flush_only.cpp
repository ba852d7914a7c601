// Prints the FLOP rate of a naive matrix product, and flushes the queue where it should finish it.
// claim: refuted host-timer-no-sync /^Performance: (\S+) GFLOP\/s$/
#include <chrono>

#include "cl_setup.h"

const char* kSource = R"(
kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  int row = get_global_id(0) / n, column = get_global_id(0) % n;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
})";

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 2048, repeats = 5;
  Setup cl;
  cl_kernel matmul = cl.build(kSource, "matmul");
  set_arguments(matmul, cl.buffer(n * n, 1.0f), cl.buffer(n * n, 2.0f), cl.buffer(n * n, 0.0f), n);
  cl.launch(matmul, n * n);
  clFinish(cl.queue);

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) cl.launch(matmul, n * n);
  clFlush(cl.queue);
  if (fixed) clFinish(cl.queue);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  std::printf("M = N = K = %d\n", n);
  std::printf("Performance: %.2f GFLOP/s\n", 2e-9 * n * n * n * repeats / elapsed.count());
  clFinish(cl.queue);
}
