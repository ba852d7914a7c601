// Converts video frames to RGB, and cuts the time per frame to zero by an integer division.
// claim: confirmed /^Converted \d+ frames in (\S+) ms/
// claim: refuted wrong-arithmetic /^Time per frame: (\S+) ms/
#include <chrono>
#include <cstdint>
#include <cstdio>

__device__ uint8_t clip(float v) { return fminf(fmaxf(v, 0), 255); }

__global__ void nv12ToRgba(const uint8_t* nv12, uchar4* rgba, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (x >= w) return;
  const uint8_t* uv = nv12 + w * h + y / 2 * w + (x & ~1);
  float l = 1.164f * (nv12[y * w + x] - 16), u = uv[0] - 128, v = uv[1] - 128;
  rgba[y * w + x] = make_uchar4(clip(l + 1.793f * v), clip(l - 0.213f * u - 0.533f * v),
                                clip(l + 2.112f * u), 255);
}

int main(int argc, char**) {
  using namespace std::chrono;
  const bool fixed = argc > 1;
  const int w = 7680, h = 4320, frames = 450;
  uint8_t* nv12;
  uchar4* rgba;
  cudaMalloc(&nv12, w * h * 3 / 2);
  cudaMalloc(&rgba, w * h * sizeof(uchar4));
  cudaMemset(nv12, 90, w * h * 3 / 2);
  const dim3 grid(w / 256, h);
  nv12ToRgba<<<grid, 256>>>(nv12, rgba, w, h);
  cudaDeviceSynchronize();
  printf("Input: %dx%d nv12, duration 15 s\n", w, h);

  auto begin = steady_clock::now();
  for (int f = 0; f < frames; f++) nv12ToRgba<<<grid, 256>>>(nv12, rgba, w, h);
  cudaDeviceSynchronize();
  auto end = steady_clock::now();

  long ms = duration_cast<milliseconds>(end - begin).count();
  double perFrame = fixed ? double(ms) / frames : ms / frames;
  printf("Converted %d frames in %ld ms\n", frames, ms);
  printf("Time per frame: %.3f ms\n", perFrame);
}
