// Chooses the runs by which to judge a claim that a replay has moved.
//
// No formula says which runs the number comes from. But if it did not change when the faulty runs
// got their true lengths, no fault affects it. If it did, the rules say what is wrong with those
// runs.
#pragma once

#include <map>
#include <vector>

#include "launcher/timers/measure/measurements.h"
#include "launcher/verdicts/objections.h"

namespace gputrace {

class MovedClaims {
 public:
  explicit MovedClaims(const Measurements& measured) : measured_(measured) {}

  /// The objections that hold for the claim. If there are none, the usage is a run of its timer.
  Objections objections_to(const Claim& claim);

  /// Whether any of the timers that it moved with has a faulty run.
  bool has_faults(const Replayed& move);

 private:
  /// For each rule, the timer's run with the largest error under that rule.
  const std::vector<Correction>& faults_of(const Candidate& timer);
  std::vector<Objections> objections_to_faults(const Claim& claim, const Candidate& timer,
                                               double direction);

  const Measurements& measured_;
  std::map<const Candidate*, std::vector<Correction>> faults_;
  /// Each timer's first run that is not verifiable, or its number of runs if all are.
  std::map<const Candidate*, std::uint32_t> first_unverifiable_;
};

}  // namespace gputrace
