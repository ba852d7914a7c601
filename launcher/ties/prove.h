// This stage proves which runs of which timer each printed number comes from.
//
// A number is tied only if a formula gives it, too exactly for chance. Where it stands in the
// output proves nothing, and its label only says which unit and which kind of formula to try.
// pool.h lists the formulas, fit.h compares a number with one, and limits.h has the thresholds.
//
// The searches run in this order, and a number keeps the first tie that it gets:
//   1. A duration as it is printed: a whole column, and then each number by itself.
//   2. A zero that a failed read left behind.
//   3. A sum of printed durations.
//   4. A duration with a wrong count or in a wrong unit.
//   5. A whole column of rates, and then each quotient of a division that was seen.
//   6. A round count over a time, or a time over a round count, which may be labelled a rate.
//   7. A harness's result with few digits, and a time that was cut to zero.
//   8. A ratio of two times, or a rate's share of a round peak.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "launcher/ties/tie.h"

namespace gputrace {

struct Proofs {
  Ties ties;
  /// The timers whose intervals the program uses, even if no tie shows how. Each maps to a division
  /// of its interval, or to null if the evidence is a printed zero that the interval would give.
  std::map<const Candidate*, const trace::SeenValue*> used;
  /// Some search stopped early because it reached limits::comparisons.
  bool is_cut_short = false;
};

/// `proofs` will point into all three arguments.
void prove_ties(const std::deque<Discovery>& processes, const std::deque<Series>& output,
                std::span<const trace::SeenValue> values, Proofs& proofs);

}  // namespace gputrace
