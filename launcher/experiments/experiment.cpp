#include "launcher/experiments/experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gputrace {

#define GPUTRACE_EXPERIMENTS(EXPERIMENT) \
  EXPERIMENT(true_lengths)               \
  EXPERIMENT(stretched)                  \
  EXPERIMENT(alone)                      \
  EXPERIMENT(with_waits)                 \
  EXPERIMENT(cold_cache)                 \
  EXPERIMENT(same_clocks)                \
  EXPERIMENT(inspected)

#define DECLARE_EXPERIMENT(name)      \
  namespace name {                    \
  extern const Experiment experiment; \
  }
GPUTRACE_EXPERIMENTS(DECLARE_EXPERIMENT)

std::span<const Experiment* const> all_experiments() {
#define ADDRESS_OF_EXPERIMENT(name) &name::experiment,
  static constexpr std::array experiments{GPUTRACE_EXPERIMENTS(ADDRESS_OF_EXPERIMENT)};
  return experiments;
}

namespace {

std::string ending_of(const Rerun& run) {
  return run.signal != 0 ? fmt::format("was ended by signal {}", run.signal)
                         : fmt::format("failed with status {}", run.status);
}

/// Counts the run if it gave numbers, and adds a gap if it did not.
void account_for(const Rerun& rerun, const Experiment& experiment, JudgedRun& run,
                 std::size_t& count) {
  Report& report = run.report;
  const auto has_match = [&](const JudgedClaim& claim) {
    return run.claims->replays.numbers.in(rerun, run.text_of(claim)) != nullptr;
  };
  if (rerun.has_failed()) {
    add_once(report.gaps, {"rerun-failed",
                           fmt::format("The program {} in the run {}, which gives no verdict.",
                                       ending_of(rerun), experiment.how),
                           "make sure that the program can run several times in a row"});
  } else if (rerun.has_timed_out()) {
    return;
  } else if (report.claims.empty() || std::ranges::any_of(report.claims, has_match)) {
    ++count;
  } else {
    add_once(
        report.gaps,
        {"rerun-differs",
         fmt::format(
             "The program printed none of the same timings in the run {}, which gives no verdict.",
             experiment.how),
         "make it do and print the same each time, without resuming or reusing results"});
  }
}

}  // namespace

void conclude_experiments(JudgedRun& run) {
  const std::vector<Rerun>& reruns = run.evidence.reruns;
  if (reruns.empty()) return;
  Report& report = run.report;
  if (reruns.front().has_failed()) {
    report.gaps.push_back(
        {"rerun-failed",
         fmt::format("The traced run {}, so no other was made.", ending_of(reruns.front())),
         "make the program succeed, and verify it then"});
  }
  auto& counts = report.reruns.emplace();
  for (const JudgedClaim& claim : report.claims) --report.claim_counts[claim.verdict];
  for (const Experiment* experiment : all_experiments()) {
    std::size_t& count = counts[std::string(experiment->key)];
    for (const Rerun& rerun : reruns) {
      if (rerun.kind == experiment->kind) account_for(rerun, *experiment, run, count);
    }
    if (experiment->conclude != nullptr) experiment->conclude(run);
  }
  for (const JudgedClaim& claim : report.claims) ++report.claim_counts[claim.verdict];
}

}  // namespace gputrace
