// An event pair encloses no GPU work.
#include "launcher/rules/rule.h"

namespace gputrace {
namespace {

std::optional<Severity> judge(const Run& run) {
  if (run.reading == nullptr || !run.is_verifiable || run.failure != nullptr ||
      run.truth.work.all > 0 || run.reading->start.mark == run.reading->stop.mark) {
    return {};
  }
  return Severity::note;
}

Explanation explain(const Timer& /*timer*/, const Run& /*run*/) {
  return {"no GPU work between the events",
          "No kernel, copy or memset was submitted between the two records, so the time is that of "
          "the host and of the events themselves.",
          "record the events around the GPU work, or use a host clock to time host code"};
}

}  // namespace

extern const Rule empty_timer_rule{"empty-timer", judge, explain};

}  // namespace gputrace
