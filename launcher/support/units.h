// Units of time and of rate, as people print them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gputrace {

struct Unit {
  enum class Kind : std::uint8_t { duration, rate };
  Kind kind = Kind::duration;
  /// As it was printed.
  std::string name;
  /// The unit's length or, for a rate, the length of the period in its denominator.
  double milliseconds = 1;
  /// The power of a thousand that its first letter may stand for: 3 in "GB/s".
  int prefix = 0;
  /// The same spelling is also used for a count, as "GFLOPs" is.
  bool may_be_count = false;
};

/// Whether a rate's unit is one of bytes.
bool counts_bytes(const Unit& unit);
/// The same for bits. People write "Gb/s" and "gbps" for bytes too.
bool counts_bits(const Unit& unit);
bool counts_flops(const Unit& unit);
/// Whether it counts the rounds of a loop, as "it/s" and "steps/s" do.
bool counts_rounds(const Unit& unit);
bool counts_frames(const Unit& unit);
/// Converts a rate of one per second to this unit.
double per_second_in(const Unit& unit);

struct TimeUnit {
  std::string_view name;
  double milliseconds;
};

inline constexpr std::array<TimeUnit, 4> time_units{
    {{"s", 1e3}, {"ms", 1}, {"µs", 1e-3}, {"ns", 1e-6}}};

/// What the text after a number says of it.
struct Suffix {
  std::optional<Unit> unit;
  /// It is neither a duration nor a rate: "%", "GB", "x".
  bool is_other = false;
  /// How much of the text the unit takes.
  std::size_t length = 0;
};

Suffix suffix_of(std::string_view after);

/// The last unit that a label or a heading names, as "Time (ms):" and "tokens_per_sec=" do.
std::optional<Unit> unit_in(std::string_view label);

/// These take the result of words_of.
bool speaks_of_time(std::string_view words);
bool speaks_of_rate(std::string_view words);

}  // namespace gputrace
