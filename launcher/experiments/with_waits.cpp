// The program runs with the missing waits added, and with its real clocks, which tests the patch.
// Other load on the machine could distort it, so it decides a verdict only where no replay can.

#include <algorithm>
#include <cmath>

#include "launcher/experiments/places.h"

namespace gputrace::with_waits {
namespace {

std::optional<Setup> plan(const JudgedRun& run, const ExperimentOptions& options) {
  const Replays& replays = run.claims->replays;
  const ClaimCounts& counts = run.report.claim_counts;
  const bool could_move = counts[ClaimVerdict::confirmed] < counts.total() ||
                          replays.has_far_move || replays.has_untested_numbers;
  return could_move ? PlacePlan(run, options).setup_if_any(trace::action::wait) : std::nullopt;
}

/// The finding on the claim's own timer, if its wait was made each time.
Finding* cured_finding(const JudgedClaim& claim, const DonePlaces& done, Report& report) {
  const auto is_done = [&](const WaitPlace& place) {
    return done.always.contains(place.fingerprint);
  };
  const auto found = std::ranges::find_if(report.findings, [&](const Finding& finding) {
    return claim.timer && std::ranges::count(finding.timers, *claim.timer) > 0 &&
           claim.rule == finding.rule && std::ranges::any_of(finding.waits, is_done);
  });
  return found != report.findings.end() ? &*found : nullptr;
}

/// Whether the number with waits is still nearer to the original than to the corrected number,
/// where those two are far apart.
bool has_stayed(const JudgedClaim& claim, double with_waits) {
  constexpr double far = 4;
  const auto factor_to = [&](double other, double from) {
    return std::max(other / from, from / other);
  };
  return claim.corrected && factor_to(*claim.corrected, claim.value) >= far &&
         factor_to(claim.value, with_waits) < factor_to(*claim.corrected, with_waits);
}

void conclude(JudgedRun& run) {
  Report& report = run.report;
  for (Finding& finding : report.findings) {
    if (finding.severity == Severity::note) finding.waits.clear();
  }
  add_place_gaps(Rerun::Kind::with_waits, "wait", labels_of_waits(report), run);
  const DonePlaces done(run.evidence, Rerun::Kind::with_waits);
  for (JudgedClaim& claim : report.claims) {
    const std::optional<double> number =
        median(run.claims->replays.numbers.values_in(Rerun::Kind::with_waits, run.text_of(claim)));
    Finding* const finding = cured_finding(claim, done, report);
    if (!number || (finding == nullptr && is_cured_by_a_wait(claim.rule))) continue;
    claim.rerun = number;
    if (finding == nullptr) continue;
    if (has_stayed(claim, *number)) {
      claim.remark = "the added waits did not bring it near its true number";
    } else if (claim.corrected_by.empty() &&
               run.claims->all[claim.position].tie->mistake == Mistake::none) {
      claim.corrected = number;
      claim.corrected_by = "with waits added";
      if (finding->claim == claim.position) finding->corrected = corrected_text(claim);
    }
  }
}

}  // namespace

extern const Experiment experiment{Rerun::Kind::with_waits, "with waits", "with_waits", plan,
                                   conclude};

}  // namespace gputrace::with_waits
