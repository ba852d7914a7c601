// An OpenCL event's times are read from a queue that keeps none.
#include <fmt/format.h>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::profiling_disabled {
namespace {

std::optional<Severity> judge_run(const MeasuredRun& run) {
  if (run.reading == nullptr || run.reading->result != Reading::Result::profiling_disabled)
    return {};
  return Severity::error;
}

Objection judge(const Usage& usage) { return judge_each_run(usage, judge_run); }

Explanation explain(const Timer& /*timer*/, const Usage& /*usage*/, const MeasuredRun& run) {
  return {"the queue was created without profiling",
          fmt::format("The call returned {} and left the result unwritten.",
                      status_name(run.reading->status)),
          fmt::format("create the queue {}", words_for(*run.reading).with_timing)};
}

}  // namespace

extern const Rule rule{"profiling-disabled", judge, explain, time_of_work};

}  // namespace gputrace::profiling_disabled
