// For the rules that point out a slow kind of work.
#pragma once

#include "launcher/rules/rule.h"

namespace gputrace {

struct Dominance {
  /// The timer's warm runs. Empty unless that kind of work takes most of their time.
  Runs runs;
  double share = 0;
};

using ActivityTest = std::function<bool(const Activity&, const Timeline&)>;

Dominance dominance_of(const Timer& timer, const ActivityTest& is_of_the_kind);

}  // namespace gputrace
