// Gathers what the other runs of `verify` printed in place of each number.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "launcher/reruns/pairing.h"

namespace gputrace {

struct RerunNumbers {
  struct OfOneKind {
    /// How many runs of the kind were started, and how many gave numbers.
    std::size_t tried = 0;
    std::size_t runs = 0;
    /// For each wanted number, one from each run that has it.
    std::vector<std::vector<Number>> numbers;
    /// The places at which the plan was followed each time, and those at which it sometimes was.
    std::set<std::uint64_t> always_done;
    std::set<std::uint64_t> ever_done;
  };

  OfOneKind alone;
  OfOneKind with_waits;
  OfOneKind cold_cache;
  /// For the runs that failed or differ, and the places that were left out.
  std::vector<Gap> gaps;
};

/// Without any that is "nan".
std::vector<double> values_of(std::span<const Number> numbers);

/// The first `claim_count` of the wanted numbers are claims, and a run that lacks all of those
/// differs. `labels` names places by their fingerprints.
RerunNumbers gather_rerun_numbers(const Evidence& evidence, std::span<const WantedNumber> wanted,
                                  std::size_t claim_count,
                                  const std::map<std::uint64_t, std::string>& labels);

}  // namespace gputrace
