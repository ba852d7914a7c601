// Ranks the pages of a synthetic web graph in several trials, and reports traversed edges.
// claim: confirmed /^Trial Time:\s+(\S+)/
// claim: confirmed /^Average Time:\s+(\S+)/
// claim: confirmed /^GTEPS:\s+(\S+)/
#include <chrono>
#include <cstdio>
#include <utility>
#include <vector>

class Timer {
 public:
  void Start() { start_ = std::chrono::steady_clock::now(); }
  void Stop() { stop_ = std::chrono::steady_clock::now(); }
  double Seconds() const { return std::chrono::duration<double>(stop_ - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_, stop_;
};

const int kNodes = 875713, kDegree = 14, kIterations = 20, kTrials = 5;

__global__ void Pull(const int* sources, const float* rank, float* next) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= kNodes) return;
  float incoming = 0;
  for (int e = v * kDegree; e < (v + 1) * kDegree; e++) incoming += rank[sources[e]] / kDegree;
  next[v] = 0.15f / kNodes + 0.85f * incoming;
}

void PrintTime(const char* label, double seconds) { printf("%-21s%3.5lf\n", label, seconds); }

int main() {
  std::vector<int> edges(kNodes * kDegree);
  unsigned seed = 27491095;
  for (int& e : edges) e = ((seed = seed * 1664525 + 1013904223) >> 4) % kNodes;
  int* sources;
  float *rank, *next;
  cudaMalloc(&sources, edges.size() * sizeof(int));
  cudaMalloc(&rank, kNodes * sizeof(float));
  cudaMalloc(&next, kNodes * sizeof(float));
  cudaMemcpy(sources, edges.data(), edges.size() * sizeof(int), cudaMemcpyHostToDevice);
  printf("Graph has %d nodes and %zu directed edges\n", kNodes, edges.size());
  cudaMemset(rank, 0, kNodes * sizeof(float));
  Pull<<<kNodes / 256 + 1, 256>>>(sources, rank, next);

  Timer t;
  double total = 0;
  for (int trial = 0; trial < kTrials; trial++) {
    cudaMemset(rank, 0, kNodes * sizeof(float));
    cudaDeviceSynchronize();
    t.Start();
    for (int i = 0; i < kIterations; i++, std::swap(rank, next))
      Pull<<<kNodes / 256 + 1, 256>>>(sources, rank, next);
    cudaDeviceSynchronize();
    t.Stop();
    PrintTime("Trial Time:", t.Seconds());
    total += t.Seconds();
  }
  PrintTime("Average Time:", total / kTrials);
  printf("%-21s%.3f\n", "GTEPS:", 1e-9 * edges.size() * kIterations * kTrials / total);
}
