// A host timer waits for work that was submitted before it started.

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::host_timer_inherits_work {
namespace {

bool inherits(const MeasuredRun& run) {
  if (!run.host || run.host->inherited.all == 0 || run.lacks_calls) return false;
  const HostFacts& host = *run.host;
  if (host.true_ms) return is_mismatch(run.wall_ms() - *host.true_ms, *host.true_ms);
  return host.inherited.computing > 0 && host.inherited.computing >= run.truth.work.computing;
}

double may_inherit_ms(const MeasuredRun& run) { return run.host ? run.host->may_inherit_ms : 0; }

Objection doubt_of_sampling(const Usage& usage) {
  Runs runs = runs_where(usage, [](const MeasuredRun& run) { return may_inherit_ms(run) > 0; });
  if (runs.empty() || usage.claim == nullptr) return {};
  const double wall_ms = usage.total(&MeasuredRun::wall_ms);
  const double least_ms =
      usage.total([](const MeasuredRun& run) { return run.wall_ms() - may_inherit_ms(run); });
  if (!is_mismatch(wall_ms - least_ms, least_ms)) return {};
  return {Severity::note, std::move(runs),
          "its timer may include earlier work that sampling left out; try --every-kernel"};
}

Objection judge(const Usage& usage) {
  if (usage.label().means_wait) return {};
  Runs runs = runs_where(usage, inherits);
  if (runs.empty()) return doubt_of_sampling(usage);
  const std::optional<double> true_ms = time_with_waits(usage);
  if (!true_ms && !runs.front()->timeline->is_order_only)
    return {Severity::note, std::move(runs),
            "its timer may include earlier work, whose GPU time is unknown"};
  const bool is_wrong = !true_ms || usage.total(&MeasuredRun::wall_ms) > 1.1 * *true_ms;
  return is_wrong ? Objection{severity_when_wrong(usage), std::move(runs)}
                  : doubt_of_sampling(usage);
}

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  const HostFacts host = run.host.value_or(HostFacts{});
  const Work& work = *host.last_inherited;
  std::string message =
      fmt::format("The timer waits for work that was submitted before it started, from {}.",
                  refer_to(work, *timer.stop));
  if (host.true_ms && host.inherited.all > 0)
    message += fmt::format(" That adds {}.", duration(run.wall_ms() - *host.true_ms));
  return {"host timer includes earlier GPU work", message,
          fmt::format("call {} before the timer starts at {}", words_for(work).wait_for_all,
                      refer_to(*timer.start, *timer.stop))};
}

}  // namespace

extern const Rule rule{"host-timer-inherits-work", judge, explain, time_with_waits};

}  // namespace gputrace::host_timer_inherits_work
