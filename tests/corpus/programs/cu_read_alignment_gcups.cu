// Scores short reads against a reference, on the GPU and for a sample on the CPU.
// claim: confirmed /^gpu\s+\d+ reads\s+([\d.]+)s/
// claim: confirmed /^gpu\s.*\s(\S+) GCUPS$/
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

constexpr int READ = 36, REF = 1217, READS = 400009, SAMPLE = 300;
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
__host__ __device__ int local_score(const char* read, const char* ref) {
  int col[READ] = {}, best = 0;
  for (int j = 0; j < REF; j++) {
    int diag = 0, up = 0;
    for (int i = 0; i < READ; i++) {
      int h = LARGER(LARGER(0, diag + (read[i] == ref[j] ? 2 : -3)), LARGER(up, col[i]) - 4);
      diag = col[i];
      col[i] = up = h;
      best = LARGER(best, h);
    }
  }
  return best;
}

__global__ void align(const char* seq, int* score) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r < READS) score[r] = local_score(seq + REF + r * READ, seq);
}

struct Stopwatch {
  std::chrono::steady_clock::time_point t = std::chrono::steady_clock::now();
  double get() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - t).count();
  }
};

int main() {
  std::vector<char> seq(REF + READS * READ);
  std::minstd_rand rng(5);
  for (char& c : seq) c = "ACGT"[rng() >> 8 & 3];
  std::vector<int> got(READS);
  char* d_seq;
  int* d_score;
  cudaMalloc(&d_seq, seq.size());
  cudaMalloc(&d_score, READS * 4);
  cudaMemcpy(d_seq, seq.data(), seq.size(), cudaMemcpyHostToDevice);
  align<<<READS / 128 + 1, 128>>>(d_seq, d_score);
  cudaMemcpy(got.data(), d_score, READS * 4, cudaMemcpyDeviceToHost);

  Stopwatch g;
  align<<<READS / 128 + 1, 128>>>(d_seq, d_score);
  cudaMemcpy(got.data(), d_score, READS * 4, cudaMemcpyDeviceToHost);
  double tg = g.get();
  Stopwatch c;
  int bad = 0;
  for (int r = 0; r < SAMPLE; r++) bad += got[r] != local_score(&seq[REF + r * READ], &seq[0]);
  double tc = c.get(), giga = 1e-9 * READ * REF;
  printf("cpu %7d reads  %.5fs  %8.2f GCUPS\n", SAMPLE, tc, giga * SAMPLE / tc);
  printf("gpu %7d reads  %.5fs  %8.2f GCUPS\n", READS, tg, giga * READS / tg);
  printf("speed-up per read %.0fx, %d scores differ\n", tc / SAMPLE / (tg / READS), bad);
}

// claim: confirmed /^speed-up per read (\d+)x/
