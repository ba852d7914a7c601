// A host timer stops while its work is still running.

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::host_timer_no_sync {
namespace {

/// A smaller share of the true time is not worth a note.
constexpr double negligible_share = 0.02;
/// If the error is too small for is_mismatch, a number that misses this share of the true time
/// still gets a warning.
constexpr double suspect_share = 0.3;

bool stops_early(const MeasuredRun& run) {
  if (!run.host || run.truth.missed.all == 0 || run.lacks_calls) return false;
  return !run.host->true_ms || run.wall_ms() <= (1 - negligible_share) * *run.host->true_ms;
}

/// Whether a loop with no wait would stop well before its kernels, if tracing did not slow its
/// launches.
bool is_hidden_by_tracing(const MeasuredRun& run) {
  constexpr std::uint32_t fewest_launches = 10;
  // A driver queues about a thousand launches. A loop of ten times as many misses little.
  constexpr std::uint32_t most_launches = 10'000;
  // Tracing has been seen to make a launch nearly twice as slow.
  constexpr double own_share = 0.5;
  const Truth& truth = run.truth;
  if (!run.host || !run.range || run.lacks_calls || !truth.busy_ms ||
      truth.work.computing < fewest_launches || run.range->size() > most_launches)
    return false;
  const auto is_unwaited = [&](const Work& work) {
    return work.api == Api::cuda && work.computes && work.thread == run.stop_thread &&
           run.timeline->completed_at(work) > run.stop_time;
  };
  // A clock that is read long after the last launch may follow a wait that no call shows.
  const Work& last = run.last_unwaited();
  if (!is_unwaited(last) || is_mismatch(to_ms(run.stop_time - last.returned()), run.wall_ms()))
    return false;
  double alone_ms = run.wall_ms();
  for (const Work& work :
       std::span(run.timeline->work).subspan(run.range->first, run.range->size())) {
    if (is_unwaited(work) && !work.is_unsampled) alone_ms -= own_share * work.call_length / 1e6;
  }
  return !is_mismatch(*truth.busy_ms - run.wall_ms(), *truth.busy_ms) &&
         is_mismatch(*truth.busy_ms - alone_ms, *truth.busy_ms);
}

Objection weigh(const Usage& usage, Runs runs) {
  const std::optional<double> true_ms = time_with_waits(usage);
  if (!true_ms) {
    const bool misses_half = std::ranges::any_of(runs, [](const MeasuredRun* run) {
      return is_at_least_half(run->truth.missed, run->truth.work);
    });
    if (misses_half) return {severity_when_wrong(usage), std::move(runs)};
    return {Severity::note, std::move(runs),
            "its timer misses some work, whose GPU time is unknown"};
  }
  const double error_ms = *true_ms - usage.total(&MeasuredRun::wall_ms);
  const bool misses_kernels = std::ranges::any_of(
      runs, [](const MeasuredRun* run) { return run->truth.missed.computing > 0; });
  // The 20 µs minimum in is_mismatch allows for one run's uncertainty, so for missed kernels it
  // applies to all runs together. A short copy from pageable memory always ends a little after its
  // call, so for copies it applies to each run.
  const auto count = static_cast<double>(runs.size());
  const double per_run = usage.formula.statistic == Statistic::sum ? 1 / count : 1;
  const double weight = per_run * (misses_kernels && usage.claim != nullptr ? count : 1);
  if (is_mismatch(error_ms * weight, *true_ms * weight))
    return {severity_when_wrong(usage), std::move(runs)};
  if (!misses_kernels || usage.claim == nullptr || error_ms <= 0.1 * *true_ms)
    return {Severity::note, std::move(runs)};
  if (error_ms > suspect_share * *true_ms) return {Severity::warning, std::move(runs)};
  return {Severity::note, std::move(runs), "its timer stops early, by too little to be sure of"};
}

bool misses_unsampled(const MeasuredRun& run) {
  return run.host && run.truth.unsampled_end > 0 && !run.lacks_calls;
}

/// Whether the number would be wrong if the unsampled kernels ran until the program's next wait.
bool may_be_wrong(const Usage& usage) {
  const double longest_ms = usage.total([](const MeasuredRun& run) {
    return to_ms(std::max(run.truth.unsampled_end, run.stop_time) - run.start_time);
  });
  return is_mismatch(longest_ms - usage.total(&MeasuredRun::wall_ms), longest_ms);
}

Objection judge(const Usage& usage) {
  Runs runs = runs_where(usage, stops_early);
  Runs unsampled = usage.claim != nullptr ? runs_where(usage, misses_unsampled) : Runs();
  if (!unsampled.empty() && !may_be_wrong(usage)) unsampled.clear();
  Runs hidden = usage.claim != nullptr ? runs_where(usage, is_hidden_by_tracing) : Runs();
  if (2 * hidden.size() <= usage.runs().size()) hidden.clear();
  const Runs& maybe_early = hidden.empty() ? unsampled : hidden;
  const Runs& suspects = runs.empty() ? maybe_early : runs;
  if (suspects.empty()) return {};
  // Another timer that covers the work excuses this one only if this number is not presented as the
  // GPU's time.
  const bool is_covered = (usage.claim == nullptr || usage.label().may_mean_launch_time) &&
                          std::ranges::all_of(suspects, [](const MeasuredRun* run) {
                            return run->host.value_or(HostFacts{}).is_covered;
                          });
  if (is_covered || usage.label().means_launch_time) return {};
  Objection objection = runs.empty() ? Objection{} : weigh(usage, std::move(runs));
  if (objection.severity > Severity::note) return objection;
  if (!hidden.empty()) return {Severity::warning, std::move(hidden)};
  if (unsampled.empty()) return objection;
  return {Severity::note, std::move(unsampled),
          "its timer does not wait for kernels that sampling left out; try --every-kernel"};
}

std::optional<double> repair(const Usage& usage) {
  return total_if_known(usage, [](const MeasuredRun& run) {
    if (is_hidden_by_tracing(run)) return run.truth.busy_ms;
    const std::optional<double> ms = time_with_waits_of(run);
    return ms && run.host && stops_early(run) ? std::optional(*ms + run.host->latency.wait_ms) : ms;
  });
}

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  const Work& work =
      run.truth.first_missed != nullptr ? *run.truth.first_missed : run.last_unwaited();
  const HostFacts host = run.host.value_or(HostFacts{});
  std::string message =
      fmt::format("Nothing waits for the work submitted from {}", refer_to(work, *timer.stop));
  if (const Location* const call = timed_call(timer, run, work);
      call != nullptr && !call->is_same_line(work.stack->site()))
    message += fmt::format(" (by way of {})", refer_to(*call, *timer.stop));
  message += host.true_ms && run.truth.missed_end > run.stop_time
                 ? fmt::format(", which ended {} after this clock read.",
                               duration(to_ms(run.truth.missed_end - run.stop_time)))
                 : " before this clock read.";
  if (is_hidden_by_tracing(run))
    message += " Tracing slows launches, so the GPU kept up here. Alone it may not.";

  return {"host timer stops while the GPU is still working", message,
          fmt::format("call {} {}", words_for(work).wait_for_all, place_for_wait(timer, run))};
}

}  // namespace

extern const Rule rule{"host-timer-no-sync", judge, explain, repair};

}  // namespace gputrace::host_timer_no_sync
