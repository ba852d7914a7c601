// Prints the nanoseconds that a call of a matrix product takes. The products are empty, so that
// cuBLAS returns at once and a hook's cost shows.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <chrono>
#include <cstdio>

namespace {

void time(const char* name, const auto& multiply) {
  constexpr int calls = 1'000'000;
  multiply();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) multiply();
  const std::chrono::duration<double, std::nano> length = std::chrono::steady_clock::now() - start;
  std::printf("%s %.1f\n", name, length.count() / calls);
}

}  // namespace

int main() {
  constexpr int k = 64;
  const float one = 1;
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  time("cublasGemmEx", [&] {
    cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, k, 0, k, &one, nullptr, CUDA_R_16BF, k, nullptr,
                 CUDA_R_16BF, k, &one, nullptr, CUDA_R_16BF, k, CUBLAS_COMPUTE_32F,
                 CUBLAS_GEMM_DEFAULT);
  });

  cublasLtMatrixLayoutOpaque_t square{};
  cublasLtMatrixLayoutInit(&square, CUDA_R_32F, k, k, k);
  time("cublasLtMatmul", [&] {
    cublasLtMatmul(nullptr, nullptr, &one, nullptr, &square, nullptr, &square, &one, nullptr,
                   &square, nullptr, &square, nullptr, nullptr, 0, nullptr);
  });
}
