// The program prints a duration that is far from anything that it measured.
#include <algorithm>

#include "launcher/rules/rule.h"

namespace gputrace {
namespace {

/// Output that is full of other durations should not fill the report.
constexpr std::size_t most_remarks = 3;

std::vector<Remark> remarks(const Evidence& evidence) {
  // After a failed read, a strange number is no news.
  const auto has_no_value = [](const Timer& timer) {
    return std::ranges::any_of(timer.runs, [](const Run& run) { return !run.reported_ms; });
  };
  if (evidence.timers.empty() || std::ranges::any_of(evidence.timers, has_no_value)) return {};
  std::vector<Remark> found;
  for (const Stray& stray : evidence.strays.first(std::min(evidence.strays.size(), most_remarks))) {
    found.push_back(
        {evidence.timers.back().stop,
         stray.count,
         {.title = "a printed time matches nothing that was measured",
          .message = "It is more than ten times off every timer, and every sum or mean of one.",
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
