// The whole of this stage: finds the printed numbers that are claims, and ties them to runs.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "launcher/claims/tied_so_far.h"

namespace gputrace {

/// A printed duration or rate of GPU work.
struct Claim : Place {
  /// Null if no timer of GPU work explains it.
  const Tie* tie = nullptr;
  /// Its label speaks of the GPU, and it is the time of an interval that holds no GPU work.
  bool times_only_the_host = false;

  [[nodiscard]] bool is_explained() const {
    return tie != nullptr && tie->basis != Tie::Basis::presumed;
  }
};

struct Claims {
  std::deque<Series> series;
  TiedSoFar ties;
  /// In the order of the output.
  std::vector<Claim> all;
  /// The candidates that time GPU work: all events, the host clocks that were printed, and those
  /// that have a timer's shape and whose places serve no other timer.
  std::vector<const Candidate*> timers;
};

/// The result points into itself, and into both arguments.
std::unique_ptr<const Claims> find_claims(const std::deque<Discovery>& processes,
                                          std::span<const OutputStream> output);

}  // namespace gputrace
