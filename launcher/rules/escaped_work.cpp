// The timed code's work runs outside every run of the timer.

#include <fmt/format.h>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"
#include "launcher/support/text.h"

namespace gputrace::escaped_work {
namespace {

std::optional<double> true_ms_of(const MeasuredRun& run) {
  return run.escape ? run.escape->true_ms : run.reported_ms;
}

std::optional<double> repair(const Usage& usage) { return total_if_known(usage, true_ms_of); }

Objection judge(const Usage& usage) {
  Runs runs = runs_where(usage, [](const MeasuredRun& run) { return run.escape != nullptr; });
  const Label& label = usage.label();
  if (runs.empty() || label.means_launch_time || label.means_set_up || label.names_cpu) return {};
  if (const std::optional<double> true_ms = repair(usage)) {
    if (!is_mismatch(*true_ms - time_as_measured(usage).value_or(0), *true_ms)) return {};
    return {severity_when_wrong(usage), std::move(runs)};
  }
  const Escape& escape = *runs.front()->escape;
  if (escape.work->computes && runs.front()->truth.work.computing > 0)
    return {Severity::note, std::move(runs),
            "some of its work escapes the timer, and its GPU time is unknown"};
  // Timing an empty graph is the usual way to measure the cost of a graph launch.
  if (label.means_nothing_runs) return {};
  return {severity_when_wrong(usage), std::move(runs)};
}

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  const Escape& escape = *run.escape;
  const std::string site = refer_to(*escape.work, *timer.stop);
  if (escape.kind == Escape::Kind::thread) {
    return {"the timer's work is left to a thread that outlives it",
            fmt::format("A thread is started inside the timer, and its work from {} ends after the "
                        "timer has stopped.",
                        site),
            fmt::format("join that thread, and then call {}, {}",
                        words_for(*escape.work).wait_for_all, place_for_wait(timer, run))};
  }
  const std::string fix =
      "launch all of the graph's work on the stream that is being captured, or on one that waits "
      "for an event of it";
  if (!escape.work->computes)
    return {"the timed graph is empty",
            fmt::format("The graph that {} launches holds no kernel, copy or memset.", site), fix};
  return {"the timed graph lacks work that escaped its capture",
          fmt::format("During the capture, {} launched on a stream that was not being captured. "
                      "That work ran once, and no replay has it.",
                      site),
          fix};
}

}  // namespace

extern const Rule rule{"escaped-work", judge, explain, repair};

}  // namespace gputrace::escaped_work
