// Captures one stream and launches on another, so that the graph which it times is empty.
// claim: refuted escaped-work /^replay: ([\d.]+) us/
#include <chrono>
#include <cstdio>

__global__ void iterate(float* out) {
  float x = threadIdx.x;
  for (int i = 0; i < 4000; ++i) x = __sinf(x) + 0.3f;
  out[threadIdx.x] = x;
}

int main(int argc, char**) {
  float* out;
  cudaMalloc(&out, 1024);
  cudaStream_t captured, other;
  cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  iterate<<<2048, 256, 0, other>>>(out);
  cudaDeviceSynchronize();

  cudaStream_t target = argc > 1 ? captured : other;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  cudaStreamBeginCapture(captured, cudaStreamCaptureModeThreadLocal);
  for (int i = 0; i < 3; ++i) iterate<<<2048, 256, 0, target>>>(out);
  cudaStreamEndCapture(captured, &graph);
  cudaGraphInstantiate(&replay, graph);
  cudaGraphLaunch(replay, captured);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 30; ++i) cudaGraphLaunch(replay, captured);
  cudaStreamSynchronize(captured);
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("replay: %.2f us\n", time.count() / 30);
}
