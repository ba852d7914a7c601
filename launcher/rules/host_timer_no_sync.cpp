// A host timer stops while its work is still running.
#include <fmt/format.h>

#include "launcher/rules/host_severity.h"
#include "launcher/rules/words.h"

namespace gputrace {
namespace {

/// A smaller share of the true time is not worth a note.
constexpr double negligible_share = 0.02;

double shortfall_ms(const HostError& error) { return error.true_ms - error.wall_ms; }

bool is_meant_as_launch_time(const Run& run) {
  return is_labelled(run, {"launch", "enqueue", "submi", "dispatch", "issue", "queu"}) &&
         !is_labelled(run, {"per launch", "/launch", "launches", "each launch"});
}

std::optional<Severity> judge(const Run& run) {
  if (!run.host || run.truth.missed.all == 0 || run.timeline->lacks_calls) return {};
  const HostFacts& host = *run.host;
  if (host.own && shortfall_ms(*host.own) < negligible_share * host.own->true_ms) return {};
  const bool is_wrong = host.own ? is_mismatched(host, shortfall_ms, &HostError::true_ms)
                                 : is_at_least_half(run.truth.missed, run.truth.work);
  if (!is_wrong || host.is_covered || is_meant_as_launch_time(run)) return Severity::note;
  return severity_when_wrong(run);
}

Explanation explain(const Timer& timer, const Run& run) {
  const Work& work = *run.truth.first_missed;
  std::string message =
      fmt::format("Nothing waits for the work submitted from {}", refer_to(work, *timer.stop));
  message += run.host && run.host->own
                 ? fmt::format(", which ended {} after this clock read.",
                               duration(to_ms(run.truth.missed_end - run.stop_time)))
                 : " before this clock read.";
  if (run.host && run.host->is_covered) message += " Another timer measures that work in full.";
  return {"host timer stops while the GPU is still working", message,
          fmt::format("call {} before {}", words_for(work).wait_for_all,
                      refer_to(*timer.stop, *timer.stop))};
}

}  // namespace

extern const Rule host_timer_no_sync_rule{"host-timer-no-sync", judge, explain};

}  // namespace gputrace
