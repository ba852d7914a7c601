// Runs the Game of Life, waits for the last generation's event, and prints only frame rates.
// claim: confirmed /^\[round \d+\] (\S+) FPS$/
#include <chrono>
#include <utility>

#include "cl_setup.h"

const char* kSource = R"(
kernel void life(global const uchar* from, global uchar* to, int side) {
  int i = get_global_id(0), x = i % side, y = i / side, around = -from[i];
  for (int dy = side - 1; dy <= side + 1; ++dy)
    for (int dx = side - 1; dx <= side + 1; ++dx)
      around += from[(y + dy) % side * side + (x + dx) % side];
  to[i] = around == 3 || (around == 2 && from[i]);
})";

int main() {
  const int side = 4096, frames = 30;
  Setup cl;
  cl_kernel life = cl.build(kSource, "life");
  cl_mem from = cl.buffer(side * side, cl_uchar{1}), to = cl.buffer(side * side, cl_uchar{0});
  const auto advance = [&](int generations) {
    cl_event last;
    for (int i = 1; i <= generations; ++i) {
      set_arguments(life, from, to, side);
      cl.launch(life, side * side, i == generations ? &last : nullptr);
      std::swap(from, to);
    }
    clWaitForEvents(1, &last);
    clReleaseEvent(last);
  };
  advance(2);

  std::printf("board %dx%d, %d frames a round\n", side, side, frames);
  for (int round = 1; round <= 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    advance(frames);
    const std::chrono::duration<float> taken = std::chrono::steady_clock::now() - start;
    std::printf("[round %d] %.0f FPS\n", round, frames / taken.count());
  }
}
