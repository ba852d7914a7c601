// An event pair encloses no GPU work.
#include "launcher/rules/judging.h"

namespace gputrace::empty_timer {
namespace {

std::optional<Severity> judge_run(const MeasuredRun& run) {
  if (run.reading == nullptr || !run.is_verifiable || run.failure != nullptr ||
      run.truth.work.all > 0 || run.reading->start.mark == run.reading->stop.mark) {
    return {};
  }
  return Severity::note;
}

Objection judge(const Usage& usage) {
  Objection objection = judge_each_run(usage, judge_run);
  if (objection.runs.size() < usage.runs().size()) return objection;
  objection.doubt = "its events enclose no GPU work";
  const Label& label = usage.label();
  if (usage.claim != nullptr && (label.names_kernel || usage.claim->is_rate()) &&
      !label.means_nothing_runs && !label.is_cpu_work && !label.means_set_up &&
      !label.means_allocation)
    objection.severity = Severity::warning;
  return objection;
}

Explanation explain(const Timer& /*timer*/, const Usage& /*usage*/, const MeasuredRun& /*run*/) {
  return {"no GPU work between the events",
          "No kernel, copy or memset was submitted between the two records, so the time is that of "
          "the host and of the events themselves.",
          "record the events around the GPU work and check its launch with cudaGetLastError, or "
          "use a host clock to time host code"};
}

}  // namespace

extern const Rule rule{"empty-timer", judge, explain};

}  // namespace gputrace::empty_timer
