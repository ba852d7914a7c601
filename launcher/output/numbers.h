// This stage turns the program's output into numbers, each with its label, unit and full value. It
// knows nothing of timers.
//
// A line is split into tokens, and line_reading.h works out what the words and headings around each
// say that it is. Lines that differ only in their numbers are read once, and their numbers make a
// Series. full_values.h then adds the values that the program was seen to format.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "launcher/output/line_reading.h"
#include "launcher/symbols/harness.h"
#include "launcher/timeline/evidence.h"

namespace gputrace {

struct PrintedNumber {
  /// Where it stands in its stream's text.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  /// Counted through all streams.
  std::uint32_t line = 0;
  /// What the program formatted to get it, or null.
  const trace::SeenValue* seen = nullptr;
};

/// The numbers at the same position in lines that differ only in their numbers, as a loop prints
/// them. The numbers of a list within one line also form a series.
struct Series : Meaning {
  const OutputStream* stream = nullptr;
  std::vector<PrintedNumber> numbers;

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(numbers.size()); }
  /// A long column of a file, which may be the program's data whatever its heading says.
  [[nodiscard]] bool may_be_data() const { return size() > 16 && stream->is_a_file(); }
  [[nodiscard]] std::string_view text_of(std::uint32_t position) const;
  [[nodiscard]] std::string_view line_of(std::uint32_t position) const;
  [[nodiscard]] std::vector<Number> readings(std::uint32_t position) const {
    return readings_of_token(text_of(position));
  }
};

enum class Numbers : std::uint8_t {
  /// Those that may be durations, rates or ratios, and a log's timestamps.
  timings,
  /// Sizes and spreads too.
  all,
};

/// The series in the order of their first numbers. They point into `streams`. `harnesses` are those
/// that may have printed there.
std::deque<Series> find_series(std::span<const OutputStream> streams,
                               const std::set<const Harness*>& harnesses = {},
                               Numbers wanted = Numbers::timings);

}  // namespace gputrace
