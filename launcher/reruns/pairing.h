// Finds, for numbers that one run printed, what another run printed in their place.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "launcher/reruns/lines.h"

namespace gputrace {

struct WantedNumber {
  /// Points into the first run's output.
  std::string_view text;
  /// Tells which reading of "1,234" is meant.
  double value = 0;
  /// If false, it may be a size or a step number, which can identify its line.
  bool is_a_timing = true;
};

/// What another run printed in a number's place, in that number's own unit.
struct Counterpart : Number {
  /// What it formatted to get that, or null.
  const trace::SeenValue* seen = nullptr;
};

class NumberPairing {
 public:
  /// `output` must outlive it.
  NumberPairing(std::span<const OutputStream> output, std::span<const WantedNumber> wanted);

  /// One for each wanted number. Nothing if no line surely matches.
  [[nodiscard]] std::vector<std::optional<Counterpart>> in(
      std::span<const OutputStream> other, std::span<const trace::SeenValue> values = {}) const;

 private:
  struct Position {
    std::size_t number;
    std::size_t line;
    std::size_t field;
    std::size_t figure;
  };
  /// The lines of one shape, and the wanted numbers in them.
  struct Group {
    std::vector<OutputLine> lines;
    std::vector<Position> positions;
  };

  OutputLines lines_;
  std::vector<WantedNumber> wanted_;
  std::map<std::string, Group> groups_;
};

}  // namespace gputrace
