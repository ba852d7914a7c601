// Finds the nearest binary code for batches of queries, with labels in Chinese.
// claim: confirmed /平均耗时：([\d.]+) ms/
// claim: confirmed /吞吐量：([\d.]+) QPS/
#include <cstdio>
#include <random>
#include <vector>

__global__ void nearest(const uint4* db, int n, int* best) {
  uint4 q = db[blockIdx.x];
  q.x ^= 0x15;
  int d = 128;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    uint4 c = db[i];
    d = min(d, __popc(c.x ^ q.x) + __popc(c.y ^ q.y) + __popc(c.z ^ q.z) + __popc(c.w ^ q.w));
  }
  atomicMin(&best[blockIdx.x], d);
}

int main() {
  const int n = 753211, repeats = 10;
  std::mt19937 gen(2024);
  std::vector<unsigned> codes(4 * n);
  for (auto& c : codes) c = gen();
  uint4* db;
  int* best;
  cudaMalloc(&db, 16 * n);
  cudaMalloc(&best, 4 * 2000);
  cudaMemcpy(db, codes.data(), 16 * n, cudaMemcpyHostToDevice);
  cudaMemset(best, 0x7f, 4 * 2000);
  printf("底库大小：%d，编码长度：128 bit\n", n);
  for (int batch : {50, 300, 2000}) {
    float t_sum = 0;
    // 第 0 次为预热，不计入结果
    for (int r = 0; r <= repeats; ++r) {
      cudaEvent_t start, stop;
      cudaEventCreate(&start);
      cudaEventCreate(&stop);
      cudaEventRecord(start);
      nearest<<<batch, 512>>>(db, n, best);
      cudaEventRecord(stop);
      cudaEventSynchronize(stop);
      float t;
      cudaEventElapsedTime(&t, start, stop);
      if (r > 0) t_sum += t;
      cudaEventDestroy(start);
      cudaEventDestroy(stop);
    }
    const float avg = t_sum / repeats;
    printf("batch=%d，平均耗时：%.3f ms，吞吐量：%.0f QPS\n", batch, avg, batch * 1000 / avg);
  }
  int d;
  cudaMemcpy(&d, best, 4, cudaMemcpyDeviceToHost);
  puts(d == 3 ? "结果正确" : "结果错误");
}
