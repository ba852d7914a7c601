// An OpenCL event's times are read from a queue that keeps none.
#include <fmt/format.h>

#include "launcher/rules/rule.h"
#include "launcher/rules/words.h"

namespace gputrace {
namespace {

std::optional<Severity> judge(const Run& run) {
  if (run.reading == nullptr || run.reading->result != Reading::Result::profiling_disabled)
    return {};
  return Severity::error;
}

Explanation explain(const Timer& /*timer*/, const Run& run) {
  return {"the queue was created without profiling",
          fmt::format("The call returned {} and left the result unwritten.",
                      status_name(run.reading->status)),
          fmt::format("create the queue {}", words_for(*run.reading).with_timing)};
}

}  // namespace

extern const Rule profiling_disabled_rule{"profiling-disabled", judge, explain};

}  // namespace gputrace
