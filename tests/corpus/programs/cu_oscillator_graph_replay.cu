// Steps many Duffing oscillators with plain launches and with a graph, and compares the two.
// claim: confirmed /^(?:stream|graph) *: (\S+) us per step/
// claim: confirmed /, (\S+) ms in all$/
#include <chrono>
#include <cstdio>
#include <functional>

constexpr int kCount = 6500000, kSteps = 25, kRounds = 36;

__global__ void step(float2* state, float force) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kCount) return;
  float2 s = state[i];
  s.y += 0.01f * (s.x - s.x * s.x * s.x - 0.2f * s.y + force * i / kCount);
  s.x += 0.01f * s.y;
  state[i] = s;
}

double measure(const char* mode, cudaStream_t stream, const std::function<void()>& round) {
  round();
  cudaStreamSynchronize(stream);
  const auto from = std::chrono::steady_clock::now();
  for (int r = 0; r < kRounds; ++r) round();
  cudaStreamSynchronize(stream);
  const long long ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - from).count();
  std::printf("%-6s: %.2f us per step, %.1f ms in all\n", mode, ns / 1e3 / (kRounds * kSteps),
              ns / 1e6);
  return ns;
}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  float2* state;
  cudaMalloc(&state, kCount * sizeof(float2));
  cudaMemsetAsync(state, 0, kCount * sizeof(float2), stream);
  auto period = [&] {
    for (int k = 0; k < kSteps; ++k)
      step<<<(kCount + 511) / 512, 512, 0, stream>>>(state, k < kSteps / 2 ? 0.3f : -0.3f);
  };
  const double plain = measure("stream", stream, period);

  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  period();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  const double replay = measure("graph", stream, [&] { cudaGraphLaunch(exec, stream); });
  std::printf("ratio : %.3f\n", plain / replay);
}
