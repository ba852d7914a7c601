// Prints far too little. clFlush starts the work, and does not wait for it.
#include <chrono>

#include "sample.h"

int main(int argc, char** argv) {
  const Sample s(0);

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 4; ++i) s.launch();
  (wants_fix(argc, argv) ? clFinish : clFlush)(s.queue);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%.5fms\n", time.count());
  clFinish(s.queue);
}
