// The driver refused to give the time between two events. The trace tells why.
#include <fmt/format.h>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::event_invalid {
namespace {

std::optional<Severity> judge_run(const MeasuredRun& run) {
  if (run.reading == nullptr || run.reading->fault != nullptr) return {};
  return run.reading->result == Reading::Result::refused ? std::optional(Severity::error)
                                                         : std::nullopt;
}

/// A title and a fix, if something is wrong with this event.
std::optional<Explanation> problem_of(const EventState& event, std::string_view role,
                                      const Words& words) {
  const auto problem = [&](std::string_view what, std::string fix) {
    return Explanation{.title = fmt::format("the {} {}", role, what), .fix = std::move(fix)};
  };
  if (event.is_untimed) {
    return problem("has timing disabled", fmt::format("create it {}", words.with_timing));
  }
  switch (event.kind) {
    case EventState::Kind::no_such_event:
      return problem("does not exist",
                     "create it before it is used, and destroy it only after the read");
    case EventState::Kind::never_recorded:
      return problem("was never recorded",
                     fmt::format("call {} on it {} the work", words.record_event,
                                 role == "start event" ? "before" : "after"));
    case EventState::Kind::record_failed:
      return problem("could not be recorded",
                     "record it on a live stream of the device and context that created it");
    case EventState::Kind::captured:
      return problem("was recorded under graph capture",
                     "record it around the graph's launch, or as an external event "
                     "(cudaEventRecordExternal)");
    case EventState::Kind::user_event:
      return problem("is a user event, which keeps no time",
                     "read the event of the command that is to be timed");
    case EventState::Kind::recorded:
      break;
  }
  return {};
}

Explanation cause_of(const MeasuredRun& run) {
  const Reading& reading = *run.reading;
  const Words& words = words_for(*run.reading);
  if (auto problem =
          problem_of(reading.start, reading.api == Api::opencl ? "event" : "start event", words))
    return *problem;
  if (auto problem = problem_of(reading.stop, words.stop_event, words)) return *problem;
  if (reading.start.mark->context != reading.stop.mark->context) {
    return {.title = "the events belong to different contexts",
            .fix = "create and record both events on one device, in one context"};
  }
  return {.title = "the driver refused to give the time",
          .fix = "check the call's arguments, and that the events' context still exists"};
}

Objection judge(const Usage& usage) { return judge_each_run(usage, judge_run); }

Explanation explain(const Timer& /*timer*/, const Usage& /*usage*/, const MeasuredRun& run) {
  Explanation explanation = cause_of(run);
  explanation.message = fmt::format("The call returned {} and left the result unwritten.",
                                    status_name(run.reading->status));
  return explanation;
}

}  // namespace

extern const Rule rule{"event-invalid", judge, explain, time_of_work};

}  // namespace gputrace::event_invalid
