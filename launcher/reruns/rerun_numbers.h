// What the later runs of `verify` printed in place of each of the traced run's numbers.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "launcher/reruns/pairing.h"

namespace gputrace {

/// It points into the evidence. Numbers are named by their texts in the traced run's output.
class RerunNumbers {
 public:
  RerunNumbers() = default;
  RerunNumbers(const Evidence& evidence, std::span<const WantedNumber> wanted);

  /// Null if the run has no match for it, or failed, or lost time in a wait that was dropped.
  [[nodiscard]] const Counterpart* in(const Rerun& run, std::string_view text) const;
  /// One from each run of the kind that has a match, without any that is "nan".
  [[nodiscard]] std::vector<double> values_in(Rerun::Kind kind, std::string_view text) const;

 private:
  std::span<const Rerun> runs_;
  std::unordered_map<const char*, std::size_t> positions_;
  /// For each run, an entry for each number. Empty for the traced run, or one that failed or timed
  /// out.
  std::vector<std::vector<std::optional<Counterpart>>> found_;
};

}  // namespace gputrace
