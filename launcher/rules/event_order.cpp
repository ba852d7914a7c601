// The start and stop events are swapped, or are one event.
#include <fmt/format.h>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::event_order {
namespace {

bool stop_was_recorded_first(const MeasuredRun& run) {
  return run.last_mark == run.reading->start.mark;
}

std::optional<Severity> judge_run(const MeasuredRun& run) {
  if (run.reading == nullptr || run.last_mark == nullptr) return {};
  const Mark& start = *run.reading->start.mark;
  const Mark& stop = *run.reading->stop.mark;
  const bool is_reversed =
      stop_was_recorded_first(run) && start.follows(stop.point, run.timeline->ordering);
  if (is_reversed || run.reported_ms.value_or(0) < 0) return Severity::error;
  return {};
}

Objection judge(const Usage& usage) { return judge_each_run(usage, judge_run); }

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  const Mark& start = *run.reading->start.mark;
  const Mark& stop = *run.reading->stop.mark;
  if (&start == &stop) {
    return {"one event is both start and stop", "The time from an event to itself is always zero.",
            "record one event before the work and another after it"};
  }
  if (!stop_was_recorded_first(run)) {
    return {"the stop event fired before the start event",
            "The events are on streams that are not ordered, so the time is negative.",
            "record both events on the stream that does the work"};
  }
  return {"start and stop events are swapped",
          fmt::format("The event given as the stop was recorded first, at {}, so the time is "
                      "negative.",
                      refer_to(stop.stack->site(), *timer.stop)),
          "pass the earlier event first, and record both in every round"};
}

}  // namespace

extern const Rule rule{"event-order", judge, explain, time_of_work};

}  // namespace gputrace::event_order
