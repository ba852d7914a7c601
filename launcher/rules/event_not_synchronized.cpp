// An interval was read successfully, but nothing had waited for its events.
#include <fmt/format.h>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::event_not_synchronized {
namespace {

bool was_waited_for(const MeasuredRun& run, const EventState& event) {
  return run.timeline->ordering.completed_at(event.mark->point) <= run.reading->time;
}

std::optional<Severity> judge_run(const MeasuredRun& run) {
  if (run.reading == nullptr || !run.reported_ms || run.last_mark == nullptr || run.was_retried ||
      run.lacks_calls) {
    return {};
  }
  if (was_waited_for(run, run.reading->start) && was_waited_for(run, run.reading->stop)) return {};
  return Severity::warning;
}

Objection judge(const Usage& usage) { return judge_each_run(usage, judge_run); }

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  const Words& words = words_for(*run.reading);
  const bool is_start = was_waited_for(run, run.reading->stop);
  return {"time read without waiting for the GPU",
          fmt::format("Nothing waited for the {}. It happened to have fired; with slower work "
                      "or a faster host, the read fails.",
                      is_start ? "start event" : words.stop_event),
          fmt::format("call {} before {}", is_start ? words.wait_for_all : words.wait_for_stop,
                      refer_to_read(timer, run))};
}

}  // namespace

extern const Rule rule{"event-not-synchronized", judge, explain, time_as_measured};

}  // namespace gputrace::event_not_synchronized
