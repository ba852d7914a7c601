// A host timer waits for work that was submitted before it started.
#include <fmt/format.h>

#include "launcher/rules/host_severity.h"
#include "launcher/rules/words.h"

namespace gputrace {
namespace {

double excess_ms(const HostError& error) { return error.wall_ms - error.true_ms; }

std::optional<Severity> judge(const Run& run) {
  if (!run.host || run.host->inherited.all == 0 || run.timeline->lacks_calls) return {};
  const HostFacts& host = *run.host;
  if (host.own) {
    if (!is_mismatch(excess_ms(*host.own), host.own->true_ms)) return {};
    if (!is_mismatched(host, excess_ms, &HostError::true_ms)) return Severity::note;
  } else if (host.inherited.computing == 0 || host.inherited.computing < run.truth.work.computing) {
    return {};
  } else if (!run.timeline->is_order_only) {
    return Severity::note;  // The earlier work may have ended long before.
  }
  return is_labelled(run, {"wait", "sync", "drain", "stall"}) ? Severity::note
                                                              : severity_when_wrong(run);
}

Explanation explain(const Timer& timer, const Run& run) {
  const HostFacts host = run.host.value_or(HostFacts{});
  const Work& work = *host.last_inherited;
  std::string message =
      fmt::format("The timer waits for work that was submitted before it started, from {}.",
                  refer_to(work, *timer.stop));
  if (host.own) message += fmt::format(" That adds {}.", duration(excess_ms(*host.own)));
  return {"host timer includes earlier GPU work", message,
          fmt::format("call {} before the timer starts at {}", words_for(work).wait_for_all,
                      refer_to(*timer.start, *timer.stop))};
}

}  // namespace

extern const Rule host_timer_inherits_work_rule{"host-timer-inherits-work", judge, explain};

}  // namespace gputrace
