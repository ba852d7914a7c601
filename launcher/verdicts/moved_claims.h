// Chooses the runs by which to judge a claim that a replay has moved.
//
// No formula says which runs it comes from. But if it stayed when the faulty runs got their true
// lengths, no fault matters to it, and if it moved, the rules say what is wrong with those runs.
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
  /// For each rule, the run that it is most wrong about.
  const std::vector<Correction>& faults_of(const Candidate& timer);
  std::vector<Objections> objections_to_faults(const Claim& claim, const Candidate& timer,
                                               double direction);

  const Measurements& measured_;
  std::map<const Candidate*, std::vector<Correction>> faults_;
  /// The number of its runs, if there is none.
  std::map<const Candidate*, std::uint32_t> first_unverifiable_;
};

}  // namespace gputrace
