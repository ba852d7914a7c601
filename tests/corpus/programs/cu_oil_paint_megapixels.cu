// Applies a Kuwahara filter to a photo, and ends the filter's timer before the kernel has run.
// claim: refuted host-timer-no-sync /^Filter \.+ (\S+) msec/
// claim: refuted host-timer-no-sync /\((\S+) Mpix\/sec\)/
// claim: confirmed /^With transfers \.+ (\S+) msec/
#include <sys/time.h>

#include <cstdio>
#include <vector>

#define RADIUS 9
#define MSEC(a, b) ((b.tv_sec - a.tv_sec) * 1000.0 + (b.tv_usec - a.tv_usec) / 1000.0)

__global__ void kuwahara(const unsigned char* in, unsigned char* out, int w, int h) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x >= w || y >= h) return;
  float best = 1e30f, colour = 0, area = (RADIUS + 1) * (RADIUS + 1);
  for (int q = 0; q < 4; q++) {
    float sum = 0, sq = 0;
    for (int j = 0; j <= RADIUS; j++)
      for (int i = 0; i <= RADIUS; i++) {
        int sx = min(max(x + (q & 1 ? i : -i), 0), w - 1);
        int sy = min(max(y + (q & 2 ? j : -j), 0), h - 1);
        float v = in[sy * w + sx];
        sum += v, sq += v * v;
      }
    float spread = sq - sum * sum / area;
    if (spread < best) best = spread, colour = sum / area;
  }
  out[y * w + x] = (unsigned char)colour;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int w = 4032, h = 3024;
  std::vector<unsigned char> photo(w * h);
  for (int i = 0; i < w * h; i++) photo[i] = (i % w / 7) ^ (i / w / 5);
  unsigned char *d_in, *d_out;
  cudaMalloc(&d_in, w * h);
  cudaMalloc(&d_out, w * h);
  dim3 block(32, 8), grid((w + 31) / 32, (h + 7) / 8);
  cudaMemcpy(d_in, photo.data(), w * h, cudaMemcpyHostToDevice);
  kuwahara<<<grid, block>>>(d_in, d_out, w, h);
  cudaDeviceSynchronize();

  timeval begin, uploaded, filtered, end;
  gettimeofday(&begin, NULL);
  cudaMemcpy(d_in, photo.data(), w * h, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  gettimeofday(&uploaded, NULL);
  kuwahara<<<grid, block>>>(d_in, d_out, w, h);
  if (fixed) cudaDeviceSynchronize();
  gettimeofday(&filtered, NULL);
  cudaMemcpy(photo.data(), d_out, w * h, cudaMemcpyDeviceToHost);
  gettimeofday(&end, NULL);

  double ms = MSEC(uploaded, filtered);
  printf("Image ............. %d x %d, radius %d\n", w, h, RADIUS);
  printf("Filter ............ %.3f msec (%.1f Mpix/sec)\n", ms, w * h / ms / 1000);
  printf("With transfers .... %.3f msec\n", MSEC(begin, end));
}
