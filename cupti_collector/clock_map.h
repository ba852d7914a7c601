// Maps CUPTI's clock onto the trace's. They need not run at one rate: under WSL2 CUPTI's is
// CLOCK_MONOTONIC_RAW, against which the trace's is slewed, and PyTorch's profiler leaves CUPTI on
// the processor's cycle counter.
#pragma once

#include <algorithm>
#include <deque>

#include "trace/records.h"

namespace gputrace::collector {

/// One moment on both clocks.
struct ClockPair {
  std::uint64_t timestamp = 0;
  trace::Nanos time = 0;
};

class ClockMap {
 public:
  void add(ClockPair pair) {
    constexpr std::size_t most_pairs = 4096;
    if (!pairs_.empty() && pair.time <= pairs_.back().time) return;
    // A clock that was set back repeats its timestamps, so the old pairs no longer apply.
    if (!pairs_.empty() && pair.timestamp <= pairs_.back().timestamp) pairs_.clear();
    if (pairs_.size() == most_pairs) pairs_.pop_front();
    pairs_.push_back(pair);
  }

  /// Interpolates between the two pairs around `timestamp`, or else extrapolates from the first and
  /// the last. At least one pair must have been added.
  [[nodiscard]] trace::Nanos time_of(std::uint64_t timestamp) const {
    const auto next = std::ranges::upper_bound(pairs_, timestamp, {}, &ClockPair::timestamp);
    const bool is_between = next != pairs_.begin() && next != pairs_.end();
    const ClockPair from = is_between ? next[-1] : pairs_.front();
    const ClockPair to = is_between ? *next : pairs_.back();
    const double rate = pairs_.size() == 1 ? 1
                                           : static_cast<double>(to.time - from.time) /
                                                 static_cast<double>(to.timestamp - from.timestamp);
    const auto ticks = static_cast<std::int64_t>(timestamp - to.timestamp);
    return to.time + static_cast<trace::Nanos>(static_cast<double>(ticks) * rate);
  }

 private:
  std::deque<ClockPair> pairs_;
};

}  // namespace gputrace::collector
