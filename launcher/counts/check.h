// What this stage finds out about one claim.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gputrace {

enum class Quantity : std::uint8_t { items, rounds, bytes, flops };

/// The evidence for a count. `program` means that there is none but the program's own output.
enum class CountSource : std::uint8_t { program, rounds, transfers, matrix_products, counters };

/// The count in a rate or a mean, beside the work that was seen. Both are for the time that the
/// number's formula gives, and in single bytes or operations.
struct CountCheck {
  enum class Result : std::uint8_t {
    not_checked,
    right,
    wrong,
    /// It is off by a power of a thousand.
    wrong_unit,
    /// The count is for one row, but the time is for all rows so far.
    misses_earlier_rows,
  };

  Quantity quantity{};
  /// Unknown if only a replay has tied the number.
  std::optional<double> printed;
  std::optional<double> observed;
  CountSource source{};
  Result result{};
  /// How often the runs repeat their work, in all.
  double repeats = 1;

  /// The printed count over the observed one.
  [[nodiscard]] double factor() const { return printed.value_or(1) / observed.value_or(1); }
};

/// What the hardware can do, in a rate's own unit.
struct Peak {
  /// "memory", or a type such as "bf16".
  std::string_view of;
  double value = 0;
  /// The most that these runs can reach. Zero if a cache may serve them.
  double limit = 0;
  /// `limit` plus a margin for clocks faster than reported. A higher rate gets a warning.
  double alarm = 0;
};

enum class Difference : std::uint8_t {
  warm_up,
  repeats,
  statistic,
  copies,
  precision,
  cache_flush
};

/// How the two sides of a ratio differ.
struct Audit {
  std::vector<Difference> differences;
  /// The difference that explains the ratio and is never the intended comparison, if there is one.
  std::optional<Difference> unfair;
  /// Each side's value for `unfair`: "40" repeats, "the best", "tf32".
  std::array<std::string, 2> sides;
  /// The number without the unfair difference, if that is known.
  std::optional<double> fair;
  /// The number computed from the GPU's own times for each call.
  std::optional<double> by_gpu;
};

struct CheckedWork {
  /// Nothing for a number that holds no count, such as a plain duration.
  std::optional<CountCheck> count;
  std::optional<Peak> peak;
  /// Its runs hold only matrix products, and most of their work is on an input of zeros.
  bool has_zero_inputs = false;
  /// Only for a ratio of two timers of GPU work.
  std::shared_ptr<const Audit> audit;

  [[nodiscard]] bool has(CountCheck::Result result) const {
    return count && count->result == result;
  }
};

std::string_view name_of(Difference difference);
std::string_view name_of(Quantity quantity);
std::string_view name_of(CountSource source);

}  // namespace gputrace
