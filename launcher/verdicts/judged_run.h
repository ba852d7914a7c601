// Runs the stages, from the evidence through timelines, timers, claims and rules to a report.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "launcher/timers/measure/measurements.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// Runs the stages up to the claims. It holds pointers into itself and into the evidence.
struct FoundClaims {
  explicit FoundClaims(const Evidence& all);
  FoundClaims(const FoundClaims&) = delete;
  FoundClaims& operator=(const FoundClaims&) = delete;
  ~FoundClaims() = default;

  const Evidence& evidence;
  /// A report with only the facts about the run as a whole, and no verdicts yet.
  Report outline;
  /// `timelines` and `processes` have an entry for each recorded process, or none if no GPU was
  /// used.
  std::vector<std::unique_ptr<const Timeline>> timelines;
  std::deque<Discovery> processes;
  std::unique_ptr<Claims> claims;
};

/// Also runs the remaining stages, up to the verdicts.
struct JudgedRun : FoundClaims {
  explicit JudgedRun(const Evidence& all);

  /// Call it once the evidence has another run of `verify`. The traced run's ties are kept.
  void judge_again();

  [[nodiscard]] std::string_view text_of(const JudgedClaim& claim) const {
    const Claim& own = claims->all[claim.position];
    return own.series->text_of(own.position);
  }

  std::vector<const Timeline*> timeline_list;
  /// The measured runs point into these.
  RowNames rows;
  Measurements measured;
  Facts facts;
  Report report;

 private:
  void judge();
};

}  // namespace gputrace
