// An interval was read before its work ended, and never read again: the 0.00000 ms bug.
#include <fmt/format.h>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::event_not_ready {
namespace {

/// Whether the program gave up on the read. A process that was stopped in a retry loop did not.
bool is_final(const MeasuredRun& run) {
  const Reading& reading = *run.reading;
  for (const Mark* mark : {reading.start.mark, reading.stop.mark}) {
    if (mark != nullptr && mark->is_replaced) return true;
  }
  return run.timeline->has_ended || !(run.was_retried || run.lacks_calls);
}

std::optional<Severity> judge_run(const MeasuredRun& run) {
  if (run.reading == nullptr || run.reading->result != Reading::Result::not_ready) return {};
  return is_final(run) ? std::optional(Severity::error) : std::nullopt;
}

std::string outcome_of(const Reading& reading) {
  if (reading.is_frameworks)
    return "The events had not fired yet, so the call raised an error and gave no time.";
  if (reading.status == 0)
    return "The command had not run yet, and the call gave a time that is not its own.";
  return fmt::format("The call returned {} and left the result unwritten.",
                     status_name(reading.status));
}

Objection judge(const Usage& usage) { return judge_each_run(usage, judge_run); }

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  return {"time read before the GPU had finished", outcome_of(*run.reading),
          fmt::format("call {} before {}", words_for(*run.reading).wait_for_stop,
                      refer_to_read(timer, run))};
}

}  // namespace

extern const Rule rule{"event-not-ready", judge, explain, time_of_work};

}  // namespace gputrace::event_not_ready
