// Records the floats that the program formats or divides. The launcher matches them to the printed
// numbers, and so gets each number's full value and, for a rate, its count of work.
//
// A program may handle millions of floats, so both time and space are rationed:
// - Nothing is recorded before the first GPU call.
// - Each format string, and division, has an allowance that grows back with time. A loop that dumps
//   a matrix uses up its own, and the line that prints the timing is still seen.
// - The log has a fixed size. Its first half is kept, and its second half is a ring.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "libinterpose/stack/key_table.h"
#include "trace/records.h"

namespace gputrace::interpose::values {

/// How many more values may be recorded. Threads may lose each other's updates, which does no harm.
class Allowance {
 public:
  [[nodiscard]] bool is_spent() const { return left_.load(std::memory_order_relaxed) <= 0; }
  void add(std::int64_t count) {
    constexpr std::int64_t most = 8192;
    left_.store(std::min(left_.load(std::memory_order_relaxed) + count, most),
                std::memory_order_relaxed);
  }

 private:
  std::atomic<std::int64_t> left_ = 0;
};

inline constinit std::array<Allowance, 64> format_allowances;
inline constinit Allowance division_allowance;
/// Zero until the first GPU call.
inline constinit std::atomic<trace::Nanos> renewed_at = 0;

inline Allowance& allowance_of(const void* format) {
  const std::uint64_t key = mix(0, reinterpret_cast<std::uintptr_t>(format));
  return format_allowances[(key >> 32U) % format_allowances.size()];
}

void renew_allowances(trace::Nanos time);

inline void after_gpu_call(trace::Nanos time) {
  constexpr trace::Nanos shortest_period = 200'000;
  if (time - renewed_at.load(std::memory_order_relaxed) >= shortest_period) renew_allowances(time);
}

inline void after_clock_read(trace::Nanos time) {
  if (renewed_at.load(std::memory_order_relaxed) != 0) after_gpu_call(time);
}

/// Takes one from `allowance`. It keeps errno, and is safe in a signal handler.
void record(trace::ValueUse use, double value, double operand, Allowance& allowance);

/// For the child of a fork.
void forget_all();

}  // namespace gputrace::interpose::values
