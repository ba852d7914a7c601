// Finds the calls at which `verify` adds a wait, or flushes the cache.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// Adds to `finding.waits` what would cure these runs. It does nothing if no wait would.
void add_wait_places(const Timer& timer, const Runs& runs, Finding& finding);

/// A finding for a host timer that has no wait, but whose kernels happened to end before it
/// stopped. Nothing if the timer waits.
std::optional<Finding> finding_for_missing_wait(const Timer& timer, const Sources& sources);

/// The fingerprints of the calls that start the timer's runs.
std::set<std::uint64_t> starts_of(const Timer& timer);

/// The times at which the traced run passed some places.
class Passages {
 public:
  Passages(std::span<const Timeline* const> timelines, const std::set<std::uint64_t>& fingerprints);

  /// Whether a wait or a flush at those places would fall within a run of the timer.
  [[nodiscard]] bool fall_within(const Timer& timer) const;

 private:
  /// Sorted.
  std::map<const Timeline*, std::vector<Nanos>> times_;
};

}  // namespace gputrace
