// Tells which launches belong to cuBLAS's matrix products, and how much arithmetic those are. The
// hooks record nothing themselves: they leave a note for the launches that the product makes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "trace/records.h"

namespace gputrace::interpose::cublas {

/// An input's address, and the fewest bytes that it spans. `bytes` is zero if that is unknown.
struct Matrix {
  std::uintptr_t address = 0;
  std::uint64_t bytes = 0;
};

struct Product {
  /// Reset to zero once the product's first kernel has been credited with them.
  std::uint64_t flops = 0;
  trace::Precision precision{};
  std::array<Matrix, 2> inputs;
};

/// The product that this thread is running, or null.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Product* current_product = nullptr;

/// Adds the current product, if there is one, to work that the thread submits.
inline void mark(trace::Call& call) {
  Product* const product = current_product;
  if (product == nullptr || call.op < trace::Op::kernel || call.op > trace::Op::memset) return;
  call.count = static_cast<std::uint32_t>(product->precision);
  if (call.op != trace::Op::kernel || call.status != 0) return;
  call.object = product->flops;
  product->flops = 0;
}

bool is_hooked(std::string_view symbol);
void* hook_for(std::string_view symbol, void* function);

}  // namespace gputrace::interpose::cublas
