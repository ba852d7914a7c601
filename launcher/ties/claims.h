// Says which printed numbers are claims: those that are tied to a timer of GPU work, and those that
// read as timings and are tied to nothing.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "launcher/ties/prove.h"

namespace gputrace {

/// A printed duration or rate of GPU work.
struct Claim : Place {
  /// Null if no timer of GPU work explains it.
  const Tie* tie = nullptr;
  /// Its label speaks of the GPU, and it is the time of an interval that holds no GPU work.
  bool times_only_the_host = false;

  [[nodiscard]] bool is_rate() const {
    return tie != nullptr ? tie->is_rate : series->kind == Meaning::Kind::rate;
  }
};

struct Claims : Proofs {
  std::deque<Series> series;
  /// In the order of the output.
  std::vector<Claim> all;
  /// The candidates that time GPU work: all events, the host clocks that were printed, and those
  /// that have a timer's shape and whose places serve no other timer.
  std::vector<const Candidate*> timers;
};

/// The result points into itself, and into the arguments.
std::unique_ptr<const Claims> find_claims(const std::deque<Discovery>& processes,
                                          std::span<const OutputStream> output,
                                          std::span<const trace::SeenValue> values);

}  // namespace gputrace
