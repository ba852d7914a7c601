// The kernel is launched on the wrong stream during the capture, so the timed graph lacks it.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  cudaStream_t captured = nullptr;
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaStream_t used = s.fixed ? captured : other;

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(s.values, 0, sizeof(float), captured);
  iterate<<<block_count, block_size, 0, used>>>(s.values);
  cudaStreamEndCapture(captured, &graph);
  cudaGraphInstantiate(&replay, graph);
  cudaGraphLaunch(replay, captured);
  cudaDeviceSynchronize();

  cudaEventRecord(s.start, captured);
  cudaGraphLaunch(replay, captured);
  cudaEventRecord(s.stop, captured);
  cudaEventSynchronize(s.stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.5f ms\n", ms);
}
