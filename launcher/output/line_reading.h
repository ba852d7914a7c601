// Works out the unit and the label of each number in a line.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/output/headings.h"
#include "launcher/output/label.h"
#include "launcher/output/tokens.h"
#include "launcher/support/units.h"

namespace gputrace {

/// What a number's surroundings say of it.
struct Meaning {
  enum class Kind : std::uint8_t {
    /// A size, a percentage, a spread or a log's timestamp.
    other,
    /// Nothing says what it is.
    unknown,
    duration,
    rate,
  };
  /// How it is written, if it may compare two times.
  enum class Ratio : std::uint8_t { none, factor, percentage };
  Kind kind = Kind::other;
  Ratio ratio = Ratio::none;
  std::optional<Unit> unit;
  /// The words beside it or above it, with '#' for each other number in them.
  std::string text;
  /// The part of those that stands above its column.
  std::string column;
  Label label;
  /// It reads as a duration, a rate or a speed-up of GPU work, even if no timer explains it.
  bool reads_as_claim = false;
  /// It is part of the timestamp that opens a line of a log.
  bool is_stamp = false;
};

/// The unit after a number, which has `before` and `gap` on its two sides. It may follow the
/// brackets that hold the number alone: "(0.52) s".
Suffix suffix_after(std::string_view before, std::string_view gap);

/// One for each token.
std::vector<Meaning> read_line(std::string_view line, std::span<const Token> tokens,
                               const Headings& headings);

}  // namespace gputrace
