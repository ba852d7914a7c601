// Times three projection GEMMs on the handle's own stream, with events on the default stream.
// claim: refuted wrong-stream /^\w+_proj\s+\d+\s+\d+\s+\d+\s+(\S+)/
// claim: refuted wrong-stream /^\w+_proj\s+\d+\s+\d+\s+\d+\s+\S+\s+(\S+)$/
#include <cublas_v2.h>

#include <cstdio>

struct Layer {
  const char* name;
  int m, n, k;
};

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const Layer layers[] = {{"qkv_proj", 7680, 1500, 2560},
                          {"up_proj", 6912, 1500, 2560},
                          {"down_proj", 2560, 1500, 6912}};
  float *w, *x, *y;
  for (float** p : {&w, &x, &y}) {
    cudaMalloc(p, 96 << 20);
    cudaMemset(*p, 0, 96 << 20);
  }
  cudaDeviceSynchronize();
  cudaStream_t compute;
  cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking);
  cublasHandle_t blas;
  cublasCreate(&blas);
  cublasSetStream(blas, compute);
  cudaEvent_t e0, e1;
  cudaEventCreate(&e0);
  cudaEventCreate(&e1);
  const cudaStream_t timed = fixed ? compute : nullptr;
  const float one = 1, zero = 0;
  printf("%-10s %6s %6s %6s %10s %9s\n", "layer", "M", "N", "K", "time(ms)", "TFLOPS");
  for (const Layer& l : layers) {
    auto gemm = [&] {
      cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, l.m, l.n, l.k, &one, w, l.k, x, l.k, &zero, y,
                  l.m);
    };
    gemm();
    cudaStreamSynchronize(compute);
    cudaEventRecord(e0, timed);
    for (int i = 0; i < 8; i++) gemm();
    cudaEventRecord(e1, timed);
    cudaDeviceSynchronize();
    float ms;
    cudaEventElapsedTime(&ms, e0, e1);
    ms /= 8;
    printf("%-10s %6d %6d %6d %10.4f %9.2f\n", l.name, l.m, l.n, l.k, ms,
           2e-9 * l.m * l.n * l.k / ms);
  }
  cublasDestroy(blas);
}
