// Takes traces that `gputrace verify -o` has saved, and sets the verdict that each number gets from
// the traced run alone beside the one that it gets once the clocks have been replayed. The exit
// status is 1 if some disagree.

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <span>

#include "launcher/experiments/experiment.h"
#include "launcher/saved/load.h"

namespace gputrace {
namespace {

struct Judged {
  JudgedClaim claim;
  /// A replay has shown whether it moves.
  bool was_replayed = false;
};

/// By their places in the output.
std::map<const char*, Judged> claims_of(const Evidence& evidence) {
  JudgedRun run(evidence);
  conclude_experiments(run);
  std::map<const char*, Judged> all;
  for (const JudgedClaim& claim : run.report.claims) {
    const auto has_match = [&](const Rerun& rerun) {
      return rerun.is_a_replay() &&
             run.claims->replays.numbers.in(rerun, run.text_of(claim)) != nullptr;
    };
    all[run.text_of(claim).data()] = {claim, std::ranges::any_of(evidence.reruns, has_match)};
  }
  return all;
}

class Tally {
 public:
  void add(const std::filesystem::path& trace) {
    TraceReader reader(trace);
    Evidence evidence = load_evidence(reader);
    std::map<const char*, Judged> verified = claims_of(evidence);
    evidence.reruns.clear();
    for (const auto& [place, plain] : claims_of(evidence)) {
      const auto own = verified.extract(place);
      compare(trace.filename(), plain.claim, own ? &own.mapped() : nullptr);
    }
    for (const auto& [place, found] : verified)
      ++counts_[{"no claim", name_of(found.claim.verdict)}];
  }

  [[nodiscard]] int print() const {
    fmt::print("{:12}{:14}\n", "Plain", "Replayed");
    for (const auto& [verdicts, count] : counts_)
      fmt::print("{:12}{:14}{:6}\n", verdicts.first, verdicts.second, count);
    fmt::print("{} of {} estimates are over 25% off the replayed true number\n", far_estimates_,
               estimates_);
    fmt::print("{} verdicts disagree\n", disagreements_);
    return disagreements_ > 0 ? 1 : 0;
  }

 private:
  void compare(const std::string& name, const JudgedClaim& plain, const Judged* later) {
    const std::string_view verdict = later != nullptr ? name_of(later->claim.verdict) : "no claim";
    const bool was_tested = later == nullptr || later->was_replayed;
    ++counts_[{name_of(plain.verdict), was_tested ? verdict : "not replayed"}];
    if (!was_tested || plain.verdict == ClaimVerdict::unchecked) return;
    if (verdict != name_of(plain.verdict)) {
      ++disagreements_;
      fmt::print("{}: {} is {} ({}), and {} after a replay ({})\n", name, plain.quote,
                 name_of(plain.verdict), plain.formula, verdict,
                 later != nullptr ? later->claim.formula + later->claim.reason : "");
    } else if (plain.corrected && later->claim.corrected_by == with_true_lengths) {
      ++estimates_;
      const double printed = later->claim.corrected.value_or(0);
      if (std::abs(*plain.corrected - printed) <= 0.25 * std::abs(printed)) return;
      ++far_estimates_;
      fmt::print("{}: {} is estimated as {:g}, and replayed as {:g}\n", name, plain.quote,
                 *plain.corrected, printed);
    }
  }

  std::map<std::pair<std::string_view, std::string_view>, std::size_t> counts_;
  std::size_t disagreements_ = 0;
  std::size_t estimates_ = 0;
  std::size_t far_estimates_ = 0;
};

}  // namespace
}  // namespace gputrace

int main(int count, char** words) try {
  gputrace::Tally tally;
  for (const char* trace : std::span(words, static_cast<std::size_t>(count)).subspan(1))
    tally.add(trace);
  return tally.print();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
