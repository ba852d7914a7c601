#include "launcher/verdicts/last_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/support/text.h"

namespace gputrace {
namespace {

std::string all_of(std::size_t count, std::string_view noun) {
  return count == 2 ? fmt::format("both {}s", noun) : "all " + counted(count, noun);
}

/// Builds "1 of 3 timers is wrong, 2 are suspect".
class Tally {
 public:
  Tally(std::size_t all, std::string_view noun) : all_(all), noun_(noun) {}

  void add(std::size_t count, std::string_view what) {
    if (count == 0) return;
    const std::string_view verb = count == 1 ? "is" : "are";
    if (!text.empty()) {
      text += fmt::format(", {} {} {}", count, verb, what);
    } else if (count < all_) {
      text = fmt::format("{} of {} {} {}", count, counted(all_, noun_), verb, what);
    } else {
      text = count == 1 ? fmt::format("the {} is {}", noun_, what)
                        : fmt::format("{} are {}", all_of(count, noun_), what);
    }
  }

  std::string text;

 private:
  std::size_t all_;
  std::string_view noun_;
};

/// Counts the faulty timers that no wrong or doubtful claim already reports. Empty if there are
/// none.
VerdictLine on_timers(const Report& report) {
  std::vector<bool> is_told(report.timers.size());
  for (const JudgedClaim& claim : report.claims) {
    if (claim.timer && claim.verdict > ClaimVerdict::unchecked) is_told[*claim.timer] = true;
  }
  std::size_t wrong = 0;
  std::size_t suspect = 0;
  std::size_t unverified = 0;
  for (std::size_t i = 0; i < report.timers.size(); ++i) {
    const TimerSummary& timer = report.timers[i];
    if (is_told[i]) continue;
    if (timer.severity == Severity::error) ++wrong;
    if (timer.severity == Severity::warning) ++suspect;
    if (timer.verdict == verdict_unverified) ++unverified;
  }
  Tally tally(report.timers.size(), "timer");
  tally.add(wrong, "wrong");
  tally.add(suspect, "suspect");
  tally.add(unverified, "unverified");
  return {tally.text, wrong > 0 ? Mood::bad : Mood::doubtful};
}

/// The number of confirmed claims that need no count of work, or whose count was checked. Claims
/// too many to list are included only if all the listed ones qualify.
std::size_t right_claims_in(const Report& report) {
  std::size_t listed = 0;
  std::size_t right = 0;
  for (const JudgedClaim& claim : report.claims) {
    if (claim.verdict != ClaimVerdict::confirmed) continue;
    ++listed;
    if (!claim.rests_on_its_count()) ++right;
  }
  return right == listed ? report.claim_counts[ClaimVerdict::confirmed] : right;
}

VerdictLine on_claims(const Report& report) {
  const ClaimCounts& counts = report.claim_counts;
  const bool has_faults = counts[ClaimVerdict::refuted] + counts[ClaimVerdict::doubtful] > 0;
  Tally tally(counts.total(), "printed number");
  tally.add(counts[ClaimVerdict::refuted], "wrong");
  tally.add(counts[ClaimVerdict::doubtful], "doubtful");
  if (!has_faults) {
    const std::size_t right = right_claims_in(report);
    tally.add(right, "right");
    tally.add(counts[ClaimVerdict::confirmed] - right, "timed correctly");
  }
  tally.add(counts[ClaimVerdict::unchecked], "unchecked");
  if (counts[ClaimVerdict::refuted] > 0) return {tally.text, Mood::bad};
  if (counts[ClaimVerdict::confirmed] < counts.total()) return {tally.text, Mood::doubtful};
  return report.gaps.empty() ? VerdictLine{tally.text, Mood::good}
                             : VerdictLine{tally.text + " as far as was seen", Mood::doubtful};
}

VerdictLine on_the_run(const Report& report) {
  const VerdictLine timers = on_timers(report);
  const Mood plain = report.gaps.empty() ? Mood::plain : Mood::doubtful;
  if (report.claim_counts.total() > 0) {
    const VerdictLine claims = on_claims(report);
    if (report.timers.empty() && claims.mood != Mood::bad)
      return {claims.text + "; no GPU timer was found", claims.mood};
    return timers.text.empty()
               ? claims
               : VerdictLine{claims.text + "; " + timers.text, std::max(claims.mood, timers.mood)};
  }
  const auto hides_calls = [](const Gap& gap) {
    return gap.kind == "unseen-library" || gap.kind == "unknown-call";
  };
  if (!report.used_gpu && std::ranges::any_of(report.gaps, hides_calls))
    return {"the program's GPU calls could not be seen", plain};
  if (report.timers.empty())
    return {report.used_gpu ? "no GPU timer was found" : "no GPU use was seen", plain};
  constexpr std::string_view none = "no printed number was checked";
  if (!timers.text.empty()) return {fmt::format("{}; {}", timers.text, none), timers.mood};
  const std::size_t all = report.timers.size();
  return {all == 1 ? fmt::format("the timer waits correctly; {}", none)
                   : fmt::format("{} wait correctly; {}", all_of(all, "timer"), none),
          plain};
}

}  // namespace

VerdictLine verdict_of(const Report& report) {
  VerdictLine line = on_the_run(report);
  if (report.is_partial) line.text += " in the recorded part";
  if (report.order_only && !report.timers.empty()) line.text += " (by order alone)";
  if (!report.suppressed.empty())
    line.text += fmt::format("; {} suppressed", counted(report.suppressed.size(), "finding"));
  if (!report.gaps.empty())
    line.text += fmt::format("; the report has {}", counted(report.gaps.size(), "gap"));
  return line;
}

}  // namespace gputrace
