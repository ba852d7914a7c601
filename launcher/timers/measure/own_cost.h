// Estimates the time that tracing adds to a range of work. docs/performance.md has the model's
// measured errors.
#pragma once

#include <vector>

#include "launcher/timers/discover/run.h"

namespace gputrace {

class OwnCost {
 public:
  struct Sum {
    /// The time that tracing adds to the submitting thread.
    double on_the_host = 0;
    /// The part of that for which the GPU stood idle.
    double delay = 0;
  };

  explicit OwnCost(const Timeline& timeline);

  /// In nanoseconds.
  [[nodiscard]] Sum within(WorkRange range) const;

 private:
  static constexpr WorkIndex block_size = 128;

  [[nodiscard]] Sum of(WorkIndex index) const;
  [[nodiscard]] Sum add_up(WorkIndex first, WorkIndex last, Sum sum) const;

  const Timeline& timeline_;
  /// The duration of a launch call that does not block, used as a measure of the host's speed.
  double typical_call_ = 0;
  std::vector<Sum> before_block_;
};

}  // namespace gputrace
