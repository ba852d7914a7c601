// Prints the right time by luck: the host happens to be busy for longer than the kernel. With a
// larger input it prints 0.00000ms.
#include "sample.cuh"

#include <chrono>
#include <thread>

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  float ms = 0;

  cudaEventRecord(s.start);
  iterate<<<block_count, block_size>>>(s.values);
  cudaEventRecord(s.stop);
  std::this_thread::sleep_for(std::chrono::seconds(1));  // Stands for other work on the host.
  if (s.fixed) cudaEventSynchronize(s.stop);
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.5fms\n", ms);
}
