// Counts the rows of a column that pass a predicate, and logs each query as key=value pairs.
// claim: confirmed /elapsed_us=(\d+)/
// claim: confirmed /rows_per_sec=(\S+)/
#include <chrono>
#include <iostream>

namespace {

__global__ void fill(int* quantity, long rows) {
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < rows; i += gridDim.x * blockDim.x)
    quantity[i] = 1 + (i * 7919) % 50;
}

__global__ void count_below(const int* quantity, long rows, int limit, unsigned* hits) {
  unsigned mine = 0;
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < rows; i += gridDim.x * blockDim.x)
    mine += quantity[i] < limit;
  for (int d = 16; d; d >>= 1) mine += __shfl_down_sync(~0u, mine, d);
  if (threadIdx.x % 32 == 0) atomicAdd(hits, mine);
}

unsigned query(const int* column, long rows, int limit, unsigned* scratch) {
  unsigned hits;
  cudaMemsetAsync(scratch, 0, sizeof hits);
  count_below<<<1056, 256>>>(column, rows, limit, scratch);
  cudaMemcpy(&hits, scratch, sizeof hits, cudaMemcpyDeviceToHost);
  return hits;
}

}  // namespace

int main() {
  using namespace std::chrono;
  const long all = 299999795;
  int* column;
  unsigned* scratch;
  cudaMalloc(&column, all * sizeof(int));
  cudaMalloc(&scratch, sizeof(unsigned));
  fill<<<1056, 256>>>(column, all);
  query(column, all, 1, scratch);
  std::cout << "event=config table=lineitem timeout_ms=5000\n";
  for (long rows : {59986052L, 179998372L, all}) {
    for (int limit : {5, 24}) {
      const auto t0 = steady_clock::now();
      const unsigned hits = query(column, rows, limit, scratch);
      const auto us = duration_cast<microseconds>(steady_clock::now() - t0).count();
      std::cout << "event=scan rows=" << rows << " limit=" << limit << " hits=" << hits
                << " elapsed_us=" << us << " rows_per_sec=" << rows * 1e6 / us << '\n';
    }
  }
}
