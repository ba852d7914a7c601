// The program prints a duration that is far from anything that it measured.
#include <algorithm>

#include <fmt/format.h>

#include <functional>

#include "launcher/rules/rule.h"
#include "launcher/rules/words.h"
#include "launcher/timers/distribution.h"

namespace gputrace {
namespace {

/// Output that is full of other durations should not fill the report.
constexpr std::size_t most_remarks = 3;

std::string what_it_measured(const Timer& timer) {
  const Spread spread =
      spread_of(known_values(timer.runs, std::mem_fn(&Run::reported_ms))).value_or(Spread{});
  if (spread.count == 1) return fmt::format("This timer measured {}.", duration(spread.mean));
  return fmt::format("This timer measured a mean of {} in {} runs, from {} to {}.",
                     duration(spread.mean), spread.count, duration(spread.min),
                     duration(spread.max));
}

std::vector<Remark> remarks(const Evidence& evidence) {
  // After a failed read, a strange number is no news.
  const auto has_no_value = [](const Timer& timer) {
    return std::ranges::any_of(timer.runs, [](const Run& run) { return !run.reported_ms; });
  };
  if (evidence.timers.empty() || std::ranges::any_of(evidence.timers, has_no_value)) return {};
  // Nor is one after a run of which only part was recorded.
  if (std::ranges::any_of(evidence.timelines, [](const Timeline* timeline) {
        return !timeline->windows.empty() || timeline->lacks_calls;
      }))
    return {};
  std::vector<Remark> found;
  for (const Stray& stray : evidence.strays.first(std::min(evidence.strays.size(), most_remarks))) {
    found.push_back(
        {evidence.timers.back().stop,
         stray.count,
         {.title = "a printed time matches nothing that was measured",
          .message = "It is more than ten times off every timer, and every sum or mean of one. " +
                     what_it_measured(evidence.timers.back()),
          .fix = "check that the format suits the value's type, and that no integer division cuts "
                 "it short",
          .printed_line = stray.line}});
  }
  return found;
}

}  // namespace

extern const Rule printed_value_unexplained_rule{.name = "printed-value-unexplained",
                                                 .remarks = remarks};

}  // namespace gputrace
