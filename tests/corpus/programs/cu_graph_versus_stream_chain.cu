// Compares a chain of short kernels on a stream with the same chain replayed as a graph.
// claim: confirmed /^(?:stream|graph)\s+(\S+) us\/chain/
#include <chrono>
#include <cstdio>
#include <functional>

__global__ void newton_sqrt(float* x, float of) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float guess = fmaxf(x[i], 1.f);
  x[i] = 0.5f * (guess + of / guess);
}

static double time_chain(const std::function<void()>& chain, cudaStream_t s) {
  chain();
  cudaStreamSynchronize(s);
  auto t0 = std::chrono::steady_clock::now();
  for (int i = 0; i < 50; ++i) chain();
  cudaStreamSynchronize(s);
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - t0).count() /
         50;
}

int main() {
  const int n = 1 << 22;
  float* x;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  cudaStream_t s;
  cudaStreamCreate(&s);
  auto direct = [&] {
    for (int k = 0; k < 12; ++k) newton_sqrt<<<n / 256, 256, 0, s>>>(x, 2.f);
  };
  const double plain = time_chain(direct, s);

  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeThreadLocal);
  direct();
  cudaStreamEndCapture(s, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  const double replayed = time_chain([&] { cudaGraphLaunch(exec, s); }, s);
  printf("stream %9.2f us/chain\ngraph  %9.2f us/chain\n", plain, replayed);
  printf("ratio  %9.2f\n", plain / replayed);
}
