// Work was submitted between a timer's two events that the stop event does not wait for.
#include <fmt/format.h>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"

namespace gputrace::wrong_stream {
namespace {

bool misses_most(const MeasuredRun& run) {
  const Truth& truth = run.truth;
  if (truth.busy_ms && truth.covered_busy_ms) {
    const double busy = *truth.busy_ms;
    return 2 * *truth.covered_busy_ms <= busy &&
           is_mismatch(busy - run.reported_ms.value_or(*truth.covered_busy_ms), busy);
  }
  return is_at_least_half(truth.missed, truth.work);
}

std::optional<Severity> judge_run(const MeasuredRun& run) {
  if (run.reading == nullptr || run.truth.missed.all == 0 || run.lacks_calls) return {};
  return misses_most(run) ? Severity::error : Severity::note;
}

Objection judge(const Usage& usage) {
  Objection objection = judge_each_run(usage, judge_run);
  if (objection.runs.empty()) return {};
  const double measured = time_as_measured(usage).value_or(0);
  const bool misses_kernels = std::ranges::any_of(
      objection.runs, [](const MeasuredRun* run) { return run->truth.missed.computing > 0; });
  if (misses_kernels && time_of_work(usage).value_or(0) > 1.1 * measured)
    objection.doubt = "its timer leaves out kernels on another stream, which may be meant";
  if (std::ranges::any_of(objection.runs,
                          [](const MeasuredRun* run) { return run->truth.unsampled_end > 0; }))
    objection.doubt =
        "its timer does not wait for kernels that sampling left out; try --every-kernel";
  return objection;
}

Explanation explain(const Timer& timer, const Usage& /*usage*/, const MeasuredRun& run) {
  const Truth& truth = run.truth;
  const Words& words = words_for(*run.reading);
  const std::string site = refer_to(*truth.first_missed, *timer.stop);
  const std::string missed =
      truth.missed.all == truth.work.all
          ? fmt::format("The work submitted at {} is", site)
          : fmt::format("Of {} submissions between the events, {}, starting at {}, went",
                        truth.work.all, truth.missed.all, site);
  return {misses_most(run) ? fmt::format("the timer's work runs on another {}", words.stream)
                           : fmt::format("some work runs on a {} that the timer does not wait for",
                                         words.stream),
          fmt::format("{} on a {} that the stop event does not wait for.", missed, words.stream),
          fmt::format(
              "put both events on the work's {0}, or join that {0} with {1} before the stop event",
              words.stream, words.make_stream_wait)};
}

}  // namespace

extern const Rule rule{"wrong-stream", judge, explain, time_of_work};

}  // namespace gputrace::wrong_stream
