// Filters radio samples in a non-blocking stream, with a timer that records in the default one.
// claim: refuted wrong-stream /elapsed=(\S+)ms/
// claim: refuted wrong-stream /throughput=(\S+)Msps/
#include <cstdio>
#include <initializer_list>

struct EventTimer {
  cudaEvent_t a, b;
  cudaStream_t stream;
  explicit EventTimer(cudaStream_t s = 0) : stream(s) {
    cudaEventCreate(&a);
    cudaEventCreate(&b);
  }
  void tic() { cudaEventRecord(a, stream); }
  float toc() {
    float ms;
    cudaEventRecord(b, stream);
    cudaEventSynchronize(b);
    cudaEventElapsedTime(&ms, a, b);
    return ms;
  }
};

__global__ void fir(const float2* iq, const float* taps, int ntaps, float2* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float2 acc = {0, 0};
  for (int t = 0; t < ntaps; t++) acc.x += taps[t] * iq[i + t].x, acc.y += taps[t] * iq[i + t].y;
  out[i] = acc;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 30720000, max_taps = 511;
  float2 *iq, *out;
  float* taps;
  cudaMalloc(&iq, (n + max_taps) * sizeof(float2));
  cudaMalloc(&out, n * sizeof(float2));
  cudaMalloc(&taps, max_taps * sizeof(float));
  cudaStream_t rx;
  cudaStreamCreateWithFlags(&rx, cudaStreamNonBlocking);
  cudaMemsetAsync(iq, 0x3e, (n + max_taps) * sizeof(float2), rx);
  cudaMemsetAsync(taps, 0x3b, max_taps * sizeof(float), rx);
  fir<<<n / 256, 256, 0, rx>>>(iq, taps, 15, out, n);
  cudaStreamSynchronize(rx);

  EventTimer timer(fixed ? rx : 0);
  for (int ntaps : {127, 255, max_taps}) {
    timer.tic();
    fir<<<n / 256, 256, 0, rx>>>(iq, taps, ntaps, out, n);
    float ms = timer.toc();
    cudaStreamSynchronize(rx);
    printf("fir_ccf ntaps=%d nsamples=%d elapsed=%.4fms throughput=%.1fMsps\n", ntaps, n, ms,
           n / ms / 1e3);
  }
}
