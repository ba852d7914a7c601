// Counts primes by trial division, and prints the time of the whole run with its set-up.
// claim: confirmed /^Total time, including set-up: (\S+) ms$/
#include <chrono>
#include <iostream>

#include "cl_setup.h"

const char* kSource = R"(
kernel void count_primes(global int* count) {
  uint n = get_global_id(0);
  if (n < 2) return;
  for (uint d = 2; d * d <= n; ++d)
    if (n % d == 0) return;
  atomic_inc(count);
})";

int main() {
  const auto started = std::chrono::system_clock::now();
  const size_t limit = 1 << 22;
  Setup cl;
  cl_kernel count_primes = cl.build(kSource, "count_primes");
  cl_mem count = cl.buffer(1, 0);
  set_arguments(count_primes, count);
  cl.launch(count_primes, limit);
  int primes = 0;
  clEnqueueReadBuffer(cl.queue, count, CL_TRUE, 0, sizeof primes, &primes, 0, nullptr, nullptr);
  std::cout << primes << " primes below " << limit << std::endl;

  const auto spent = std::chrono::system_clock::now() - started;
  std::cout << "Total time, including set-up: "
            << std::chrono::duration_cast<std::chrono::milliseconds>(spent).count() << " ms\n";
}
