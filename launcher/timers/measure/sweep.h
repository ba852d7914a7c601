// Goes through a run's time once, and gives each moment to the first Part that is going on in it.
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
  /// Gives its spans in the order in which they begin, and then one that never does.
  using Source = std::function<Span()>;
  using Totals = std::array<Nanos, all_parts.size()>;

  /// All sources, at least one, are added before any total is asked for.
  void add(Source source);

  /// Each part's time before `time`, which must not go back. Migration counts only while a kernel
  /// runs.
  const Totals& totals_before(Nanos time);

 private:
  /// No span may begin on the way.
  void advance_to(Nanos time);

  std::vector<Source> sources_;
  std::vector<Span> next_;
  Nanos now_ = 0;
  /// When the spans that have begun end.
  Totals ends_{};
  Totals totals_{};
};

}  // namespace gputrace
