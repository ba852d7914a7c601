// Goes through a run's time once. Where parts overlap, the first in Part's order gets the time.
#pragma once

#include <functional>
#include <vector>

#include "launcher/timeline/ordering.h"
#include "launcher/timers/measure/split.h"

namespace gputrace {

struct Interval {
  Nanos begin = 0;
  Nanos end = 0;
};

class Sweep {
 public:
  struct Span {
    Nanos begin = never;
    Nanos end = never;
    Part part{};
  };
  /// Returns its spans in order of start time, and then a span that begins at `never`.
  using Source = std::function<Span()>;
  using Totals = std::array<Nanos, all_parts.size()>;

  /// All sources, at least one, are added before any total is asked for.
  void add(Source source);

  /// Each part's total time before `time`, which must not decrease between calls. Migration counts
  /// only while a kernel runs.
  const Totals& totals_before(Nanos time);

 private:
  /// No span may begin between `now_` and `time`.
  void advance_to(Nanos time);

  std::vector<Source> sources_;
  std::vector<Span> next_;
  Nanos now_ = 0;
  /// For each part, the latest end among its spans that have begun.
  Totals ends_{};
  Totals totals_{};
};

}  // namespace gputrace
