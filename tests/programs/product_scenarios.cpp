// Times matrix products, on the fake cuBLAS or the real one. With BUG set, it counts multiply-adds.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cstdlib>
#include <functional>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

constexpr int m = 4096;
constexpr int n = 2048;
constexpr int k = 1024;
constexpr int batch = 3;
constexpr long long stride = 1LL << 24;
constexpr int repeats = 5;

struct Products : Gpu {
  cublasHandle_t blas = nullptr;
  std::array<CUdeviceptr, 3> matrices{};
  /// It is one in no type, which the times do not depend on.
  std::array<double, 2> factor{0.5000001, 0};

  explicit Products(unsigned char byte = 0x3c) {
    cublasCreate(&blas);
    for (CUdeviceptr& matrix : matrices) {
      cuMemAlloc(&matrix, batch * stride * sizeof(double));
      cuMemsetD8Async(matrix, byte, batch * stride * sizeof(double), nullptr);
    }
  }

  template <class Type = void>
  [[nodiscard]] Type* at(std::size_t matrix) const {
    return reinterpret_cast<Type*>(matrices.at(matrix));
  }
  template <class Type>
  [[nodiscard]] const Type* scalar() const {
    return reinterpret_cast<const Type*>(factor.data());
  }

  void time(const char* name, double times, const std::function<int()>& multiply) {
    if (multiply() != 0) std::exit(1);
    cuEventRecord(start, nullptr);
    for (int i = 0; i < repeats; ++i) multiply();
    cuEventRecord(stop, nullptr);
    cuEventSynchronize(stop);
    read();
    const double flops = times * (std::getenv("BUG") != nullptr ? 1 : 2) * m * n * k * repeats;
    std::printf("%s: %.1f GFLOP/s\n", name, flops / ms / 1e6);
  }

  void time_single() {
    time("single", 1, [this] {
      return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, scalar<float>(), at<float>(0), m,
                         at<float>(1), k, scalar<float>(), at<float>(2), m);
    });
  }
};

}  // namespace

SCENARIO(each_kind) {
  Products p;
  p.time_single();
  p.time("complex", 4, [&] {
    using Complex = cuDoubleComplex;
    return cublasZgemm_64(p.blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, p.scalar<Complex>(),
                          p.at<Complex>(0), m, p.at<Complex>(1), k, p.scalar<Complex>(),
                          p.at<Complex>(2), m);
  });
  p.time("strided", batch, [&] {
    return cublasDgemmStridedBatched(p.blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, p.scalar<double>(),
                                     p.at<double>(0), m, stride, p.at<double>(1), k, stride,
                                     p.scalar<double>(), p.at<double>(2), m, stride, batch);
  });
  p.time("typed", 1, [&] {
    return cublasGemmEx(p.blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, p.scalar<float>(), p.at(0),
                        CUDA_R_32F, k, p.at(1), CUDA_R_32F, k, p.scalar<float>(), p.at(2),
                        CUDA_R_32F, m, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  });
  p.time("longest", batch, [&] {
    return cublasGemmStridedBatchedEx(p.blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, p.scalar<float>(),
                                      p.at(0), CUDA_R_16BF, m, stride, p.at(1), CUDA_R_16BF, k,
                                      stride, p.scalar<float>(), p.at(2), CUDA_R_16BF, m, stride,
                                      batch, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  });

  cublasLtHandle_t lt = nullptr;
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtCreate(&lt);
  cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  std::array<cublasLtMatrixLayoutOpaque_t, 3> layouts{};
  auto& [a, b, c] = layouts;
  cublasLtMatrixLayoutInit(&a, CUDA_R_32F, m, k, m);
  cublasLtMatrixLayoutInit(&b, CUDA_R_32F, k, n, k);
  cublasLtMatrixLayoutInit(&c, CUDA_R_32F, m, n, m);
  p.time("light", 1, [&] {
    return cublasLtMatmul(lt, operation, p.scalar<float>(), p.at(0), &a, p.at(1), &b,
                          p.scalar<float>(), p.at(2), &c, p.at(2), &c, nullptr, nullptr, 0,
                          nullptr);
  });
}

SCENARIO(on_data) { Products().time_single(); }
SCENARIO(on_zeros) { Products(0).time_single(); }

int main(int argc, char** argv) { return run_scenario(argc, argv); }
