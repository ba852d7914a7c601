// A printed number comes from a timer by a mistake: it is cut short, a count is applied twice, or
// a rate is upside down.

#include <fmt/format.h>

#include <string>

#include "launcher/rules/judging.h"
#include "launcher/support/text.h"

namespace gputrace::wrong_arithmetic {
namespace {

Objection judge(const Usage& usage) {
  const Mistake mistake = usage.claim != nullptr ? usage.claim->tie->mistake : Mistake::none;
  // Truncation is not reported on top of another fault: a timer without a wait reads nearly zero
  // anyway.
  if (mistake == Mistake::none || mistake == Mistake::unit ||
      (mistake == Mistake::cut && usage.severity > Severity::note))
    return {};
  return objection_to_all(usage, Severity::error);
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const Tie& tie = *usage.claim->tie;
  const std::string measured = duration(tie.summary.uncut_ms);
  if (tie.mistake == Mistake::cut) {
    return {
        "a time is cut to a whole number",
        fmt::format("The timer measured {}, and the fraction was lost on the way to the output.",
                    measured),
        "keep the time in a double, with no integer division or cast"};
  }
  if (tie.mistake == Mistake::upside_down) {
    return {"a rate is upside down",
            fmt::format("The number is a time over a count, and its label a count over a time. The "
                        "timer measured {}.",
                        measured),
            "divide the count by the time"};
  }
  if (tie.mistake == Mistake::multiplied) {
    return {"a total is multiplied by its count",
            fmt::format(
                "The measured {} already covers all {:.0f} repeats, and is multiplied by {:.0f}.",
                measured, tie.mistake_size, tie.mistake_size),
            "do not multiply the total by the count"};
  }
  return {
      "a time is divided by its count once too often",
      fmt::format("The measured {} is already the time of one repeat, and is divided by {:.0f}.",
                  measured, tie.mistake_size),
      "add up all the repeats, and divide by their count once"};
}

}  // namespace

extern const Rule rule{.name = "wrong-arithmetic",
                       .judge = judge,
                       .explain = explain,
                       .repair = time_as_measured,
                       .is_in_arithmetic = true};

}  // namespace gputrace::wrong_arithmetic
