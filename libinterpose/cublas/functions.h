// cuBLAS's matrix products, and the constants of its interface. The build needs none of its
// headers, and a test checks this file against them.
#pragma once

#include <array>
#include <cstdint>

#include "libinterpose/loader/hooked_call.h"

namespace gputrace::interpose::cublas {

using trace::Precision;

struct Element {
  /// Its cudaDataType.
  std::uint32_t code;
  Precision precision;
  std::uint8_t bits;
  bool is_complex = false;
};

inline constexpr Element real_32{0, Precision::fp32, 32};
inline constexpr Element real_64{1, Precision::fp64, 64};
inline constexpr Element real_16{2, Precision::fp16, 16};
inline constexpr Element complex_32{4, Precision::fp32, 64, true};
inline constexpr Element complex_64{5, Precision::fp64, 128, true};
inline constexpr auto elements = std::to_array<Element>({real_32,
                                                         real_64,
                                                         real_16,
                                                         complex_32,
                                                         complex_64,
                                                         {3, Precision::int8, 8},
                                                         {6, Precision::fp16, 32, true},
                                                         {7, Precision::int8, 16, true},
                                                         {14, Precision::bf16, 16},
                                                         {15, Precision::bf16, 32, true},
                                                         {28, Precision::fp8, 8},
                                                         {29, Precision::fp8, 8},
                                                         {33, Precision::fp4, 4}});

/// All have m, n and k at positions 3 to 5, and A at 7.
struct Function {
  /// The variant with the suffix `_64` takes 64-bit sizes.
  const char* name;
  /// The inputs' element type, or null if the argument after A gives it.
  const Element* element;
  /// Absent if the inputs are arrays of pointers.
  Position b;
  Position batch = absent;
};

inline constexpr auto functions = std::to_array<Function>({
    {"cublasSgemm_v2", &real_32, 9},
    {"cublasDgemm_v2", &real_64, 9},
    {"cublasHgemm", &real_16, 9},
    {"cublasCgemm_v2", &complex_32, 9},
    {"cublasZgemm_v2", &complex_64, 9},
    {"cublasCgemm3m", &complex_32, 9},
    {"cublasZgemm3m", &complex_64, 9},
    {"cublasSgemmBatched", &real_32, absent, 14},
    {"cublasDgemmBatched", &real_64, absent, 14},
    {"cublasHgemmBatched", &real_16, absent, 14},
    {"cublasCgemmBatched", &complex_32, absent, 14},
    {"cublasZgemmBatched", &complex_64, absent, 14},
    {"cublasCgemm3mBatched", &complex_32, absent, 14},
    {"cublasSgemmStridedBatched", &real_32, 10, 17},
    {"cublasDgemmStridedBatched", &real_64, 10, 17},
    {"cublasHgemmStridedBatched", &real_16, 10, 17},
    {"cublasCgemmStridedBatched", &complex_32, 10, 17},
    {"cublasZgemmStridedBatched", &complex_64, 10, 17},
    {"cublasCgemm3mStridedBatched", &complex_32, 10, 17},
    {"cublasGemmEx", nullptr, 10},
    {"cublasSgemmEx", nullptr, 10},
    {"cublasCgemmEx", nullptr, 10},
    {"cublasCgemm3mEx", nullptr, 10},
    {"cublasGemmBatchedEx", nullptr, absent, 17},
    {"cublasGemmStridedBatchedEx", nullptr, 11, 20},
});

/// cuBLASLt's one product has its sizes in the layouts of its matrices.
namespace lt {
inline constexpr const char* product = "cublasLtMatmul";
inline constexpr const char* get_attribute = "cublasLtMatrixLayoutGetAttribute";
/// Each matrix is followed by its layout.
inline constexpr Position a = 3;
inline constexpr Position b = 5;
inline constexpr Position d = 10;
enum class Attribute : std::uint8_t { type = 0, rows = 2, columns = 3, batch = 5 };
}  // namespace lt

}  // namespace gputrace::interpose::cublas
