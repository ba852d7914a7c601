// Every second frame takes four times as long, and the mean of their rates is half too high.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  constexpr int frames = 10;

  double seconds = 0;
  double rates = 0;
  for (int frame = 0; frame < frames; ++frame) {
    cudaEventRecord(s.start);
    for (int pass = 0; pass < (frame % 2 == 0 ? 1 : 4); ++pass)
      iterate<<<block_count, block_size>>>(s.values);
    cudaEventRecord(s.stop);
    cudaEventSynchronize(s.stop);
    float ms = 0;
    cudaEventElapsedTime(&ms, s.start, s.stop);
    seconds += ms / 1e3;
    rates += 1e3 / ms;
  }
  std::printf("%.2f FPS\n", s.fixed ? frames / seconds : rates / frames);
}
