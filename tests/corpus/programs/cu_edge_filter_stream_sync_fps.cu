// Prints only the frame rate of a Sobel filter, after waiting for its stream.
// claim: confirmed /^sobel 3840x2160: (\S+) FPS/
#include <cstdio>
#include <ctime>

constexpr int W = 3840, H = 2160;

__global__ void sobel(const float* p, float* edges) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * W + x;
  if (x < 1 || y < 1 || x >= W - 1 || y >= H - 1) return;
  float gx =
      p[i - W + 1] + 2 * p[i + 1] + p[i + W + 1] - p[i - W - 1] - 2 * p[i - 1] - p[i + W - 1];
  float gy =
      p[i + W - 1] + 2 * p[i + W] + p[i + W + 1] - p[i - W - 1] - 2 * p[i - W] - p[i - W + 1];
  edges[i] = hypotf(gx, gy);
}

int main() {
  float *frame, *edges;
  cudaMalloc(&frame, W * H * sizeof(float));
  cudaMalloc(&edges, W * H * sizeof(float));
  cudaStream_t video;
  cudaStreamCreateWithFlags(&video, cudaStreamNonBlocking);
  cudaMemsetAsync(frame, 0, W * H * sizeof(float), video);
  const dim3 grid(W / 32, H / 8), block(32, 8);
  sobel<<<grid, block, 0, video>>>(frame, edges);
  cudaStreamSynchronize(video);

  timespec a, b;
  clock_gettime(CLOCK_REALTIME, &a);
  for (int f = 0; f < 240; ++f) sobel<<<grid, block, 0, video>>>(frame, edges);
  cudaStreamSynchronize(video);
  clock_gettime(CLOCK_REALTIME, &b);
  printf("sobel %dx%d: %.1f FPS\n", W, H,
         240 / (b.tv_sec - a.tv_sec + (b.tv_nsec - a.tv_nsec) * 1e-9));
}
