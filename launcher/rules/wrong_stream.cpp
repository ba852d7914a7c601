// Work was submitted between a timer's two events that the stop event does not wait for.
#include <fmt/format.h>

#include "launcher/rules/rule.h"
#include "launcher/rules/words.h"

namespace gputrace {
namespace {

bool misses_most(const Run& run) {
  const Truth& truth = run.truth;
  if (truth.busy_ms && truth.covered_busy_ms) {
    const double busy = *truth.busy_ms;
    return 2 * *truth.covered_busy_ms <= busy &&
           is_mismatch(busy - run.reported_ms.value_or(*truth.covered_busy_ms), busy);
  }
  return is_at_least_half(truth.missed, truth.work);
}

std::optional<Severity> judge(const Run& run) {
  if (run.reading == nullptr || run.truth.missed.all == 0 || run.timeline->lacks_calls) return {};
  return misses_most(run) ? Severity::error : Severity::note;
}

Explanation explain(const Timer& timer, const Run& run) {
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

extern const Rule wrong_stream_rule{"wrong-stream", judge, explain};

}  // namespace gputrace
