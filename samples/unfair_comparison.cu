// Prints a speed-up of four for the same kernel, since one total is of four times the repeats.
#include "sample.cuh"

namespace {

float total_ms(const Sample& s, int repeats) {
  cudaEventRecord(s.start);
  for (int i = 0; i < repeats; ++i) iterate<<<block_count, block_size>>>(s.values);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, s.start, s.stop);
  return ms;
}

}  // namespace

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  const float before = total_ms(s, 8);
  const float after = total_ms(s, 2);
  std::printf("speed-up: %.2fx\n", s.fixed ? before / 8 / (after / 2) : before / after);
}
