// Kernels' names as people can read them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

namespace gputrace {

/// What the name of one of cuBLAS's, cuDNN's or CUTLASS's matrix products tells.
struct MatrixProduct {
  /// "128x128", or empty.
  std::string tile;
  /// "fp32" is off the tensor cores, and "tf32" on them. Empty if it is unknown.
  std::string precision;
};

std::optional<MatrixProduct> matrix_product_in(const std::string& name);

/// The first type of number among a kernel's parameters: "half", "bf16", "float", "double" or
/// another. Empty if it has none.
std::string element_type_in(const std::string& name);

class KernelNames {
 public:
  static constexpr std::size_t widest = 44;

  /// Takes demangled names. Different ones get different short names.
  explicit KernelNames(std::span<const std::string> names);

  [[nodiscard]] std::string of(const std::string& name) const;

 private:
  std::map<std::string, std::string> short_names_;
};

}  // namespace gputrace
