// Replays a graph of oscillator steps, and works out its rate before the replays have finished.
// claim: refuted host-timer-no-sync /^\[sim\] (\S+) iterations per second/
#include <chrono>
#include <cstdio>

__global__ void advance(float* a, const float* b, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] += dt * b[i];
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1 << 26, iterations = 40;
  float *x, *v;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&v, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  cudaMemset(v, 0, n * sizeof(float));
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  cudaGraph_t graph;
  cudaGraphExec_t step;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  advance<<<n / 256, 256, 0, stream>>>(v, x, -0.005f);
  advance<<<n / 256, 256, 0, stream>>>(x, v, 0.01f);
  advance<<<n / 256, 256, 0, stream>>>(v, x, -0.005f);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&step, graph, 0);
  cudaGraphLaunch(step, stream);
  cudaDeviceSynchronize();

  const auto t0 = std::chrono::steady_clock::now();
  for (int i = 0; i < iterations; ++i) cudaGraphLaunch(step, stream);
  if (fixed) cudaStreamSynchronize(stream);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - t0;
  fprintf(stderr, "[sim] %d oscillators, dt = 0.01 s\n", n);
  fprintf(stderr, "[sim] %.0f iterations per second\n", iterations / wall.count());
  return cudaStreamSynchronize(stream) != cudaSuccess;
}
