// Some of the timed launches are looked into: the inputs of matrix products are sampled, and on
// request the hardware's counters are read. The run's own numbers are not used. The rules take its
// results from the evidence, through launcher/counts/.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "launcher/counts/work_counter.h"
#include "launcher/experiments/places.h"
#include "launcher/support/text.h"

namespace gputrace::inspected {
namespace {

std::optional<Setup> plan(const JudgedRun& run, const ExperimentOptions& options) {
  // Inspecting adds waits, which make the program's printed times false.
  if (options.forbids_replay && !options.count_work) return std::nullopt;
  WorkCounter counter(run.timeline_list, run.evidence.reruns);
  // Order by row, so that every series has its first number inspected before any has its second.
  std::vector<const Claim*> claims;
  for (const JudgedClaim& claim : run.report.claims) {
    if (claim.basis && claim.verdict != ClaimVerdict::refuted)
      claims.push_back(&run.claims->all[claim.position]);
  }
  std::ranges::stable_sort(claims, {}, &Claim::position);

  PlacePlan places(run, options);
  std::set<std::uint64_t> with_counters;
  std::set<std::uint64_t> others;
  for (const Claim* claim : claims) {
    const Formula& formula = claim->tie->summary.formula;
    if (claim->tie->summary.terms) continue;
    const auto [action, launches] = counter.launches_to_inspect(
        *claim, run.measured.runs_of.at(formula.candidate), options.count_work);
    const bool is_slow = (action & trace::action::read_counters) != 0;
    std::set<std::uint64_t>& planned = is_slow ? with_counters : others;
    const std::size_t most = is_slow ? limits::counted_launches : limits::sampled_launches;
    if (planned.size() + launches.size() > most) continue;
    planned.insert(launches.begin(), launches.end());
    for (const std::uint64_t launch : launches) places.add(launch, action, 0);
  }
  return places.setup_if_any(trace::action::read_counters | trace::action::sample_inputs);
}

Gap refusal(int status) {
  constexpr int insufficient_privileges = 35;
  if (status == insufficient_privileges) {
    return {
        work_not_counted, "The driver lets only administrators read the GPU's counters.",
        "run as root (in a container, with --cap-add SYS_ADMIN), or load the nvidia module with "
        "NVreg_RestrictProfilingToAdminUsers=0"};
  }
  if (status == trace::LaunchReport::no_range_profiler) {
    return {work_not_counted, "The GPU's counters need the range profiler of CUPTI 12.6 or later.",
            "install a newer CUPTI, and build gputrace with its headers"};
  }
  return {work_not_counted,
          fmt::format("CUPTI could not read the GPU's counters (status {}).", status),
          "stop other profilers and DCGM; a virtual or sandboxed GPU may offer no counters"};
}

void conclude(JudgedRun& run) {
  bool has_counters = false;
  for (const Rerun& rerun : run.evidence.reruns) {
    for (const trace::LaunchReport& launch : rerun.launches) {
      if (launch.status != 0) return add_once(run.report.gaps, refusal(launch.status));
      has_counters = has_counters || launch.length > 0;
    }
  }
  const auto left = std::ranges::count_if(run.report.claims, [](const JudgedClaim& claim) {
    const std::optional<CountCheck>& count = claim.work.count;
    return claim.verdict == ClaimVerdict::confirmed && count &&
           count->quantity >= Quantity::bytes && !count->observed;
  });
  if (!has_counters || left == 0) return;
  add_once(run.report.gaps,
           {work_not_counted,
            fmt::format("The work behind {} was not counted.",
                        counted(static_cast<std::size_t>(left), "rate")),
            fmt::format("time fewer than {} different kernels, in no graph and one at a time",
                        limits::counted_launches)});
}

}  // namespace

extern const Experiment experiment{.kind = Rerun::Kind::inspected,
                                   .how = "with its launches inspected",
                                   .key = "inspected",
                                   .plan = plan,
                                   .conclude = conclude,
                                   .is_repeated = false,
                                   .asked_for_by = &ExperimentOptions::count_work};

}  // namespace gputrace::inspected
