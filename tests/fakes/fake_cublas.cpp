// A stand-in for cuBLAS and cuBLASLt, whose products are two kernels of the fake driver.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>

#include <array>
#include <cstring>

namespace {

[[gnu::noinline]] cublasStatus_t multiply() {
  // No two take equally long, so that each printed number fits one run.
  static double longer_ms = 2;
  longer_ms += 0.001371;
  for (double ms : {longer_ms, 0.05}) {
    std::array<void*, 1> parameters{&ms};
    cuLaunchKernel(nullptr, ms > 1 ? 1 : 2, 1, 1, 1, 1, 1, 0, nullptr, parameters.data(), nullptr);
  }
  return CUBLAS_STATUS_SUCCESS;
}

/// The last argument shows whether a hook has passed them all on.
cublasStatus_t multiply_with(cublasGemmAlgo_t algorithm) {
  return algorithm == CUBLAS_GEMM_DEFAULT ? multiply() : CUBLAS_STATUS_INVALID_VALUE;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter)
cublasStatus_t cublasCreate(cublasHandle_t*) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSgemm(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                           const float*, const float*, int, const float*, int, const float*, float*,
                           int) {
  return multiply();
}
cublasStatus_t cublasZgemm_64(cublasHandle_t, cublasOperation_t, cublasOperation_t, int64_t,
                              int64_t, int64_t, const cuDoubleComplex*, const cuDoubleComplex*,
                              int64_t, const cuDoubleComplex*, int64_t, const cuDoubleComplex*,
                              cuDoubleComplex*, int64_t) {
  return multiply();
}
cublasStatus_t cublasDgemmStridedBatched(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                         int, int, const double*, const double*, int, long long,
                                         const double*, int, long long, const double*, double*, int,
                                         long long, int) {
  return multiply();
}
/// It leaves the work to another product.
cublasStatus_t cublasGemmEx(cublasHandle_t blas, cublasOperation_t a, cublasOperation_t b, int m,
                            int n, int k, const void*, const void*, cudaDataType, int, const void*,
                            cudaDataType, int, const void*, void*, cudaDataType, int,
                            cublasComputeType_t, cublasGemmAlgo_t) {
  return cublasSgemm(blas, a, b, m / 2, n, k, nullptr, nullptr, 0, nullptr, 0, nullptr, nullptr, 0);
}
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                          int, int, const void*, const void*, cudaDataType, int,
                                          long long, const void*, cudaDataType, int, long long,
                                          const void*, void*, cudaDataType, int, long long, int,
                                          cublasComputeType_t, cublasGemmAlgo_t algorithm) {
  return multiply_with(algorithm);
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t*) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t*, cublasComputeType_t,
                                        cudaDataType_t) {
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t) {
  layout->data[CUBLASLT_MATRIX_LAYOUT_TYPE] = type;
  layout->data[CUBLASLT_MATRIX_LAYOUT_ROWS] = rows;
  layout->data[CUBLASLT_MATRIX_LAYOUT_COLS] = columns;
  layout->data[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT] = 1;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                void* value, size_t size, size_t*) {
  std::memcpy(value, &layout->data[attribute], size);
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t, const void*, const void*,
                              cublasLtMatrixLayout_t, const void*, cublasLtMatrixLayout_t,
                              const void*, const void*, cublasLtMatrixLayout_t, void*,
                              cublasLtMatrixLayout_t, const cublasLtMatmulAlgo_t*, void*, size_t,
                              cudaStream_t) {
  return multiply();
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter)
