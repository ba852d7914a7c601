// The two sides of a ratio differ in a way that is never the intended comparison, and that
// difference explains the ratio.

#include <fmt/format.h>

#include "launcher/rules/judging.h"

namespace gputrace::unfair_comparison {
namespace {

Objection judge(const Usage& usage) {
  return usage.work.audit && usage.work.audit->unfair ? objection_to_all(usage, Severity::warning)
                                                      : Objection{};
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const auto& [first, second] = usage.work.audit->sides;
  switch (usage.work.audit->unfair.value_or(Difference{})) {
    case Difference::repeats:
      return {"totals of unequal repeats are compared",
              fmt::format("Both sides launch the same kernels, which take as long each time. One "
                          "time is that of {} repeats, and the other that of {}.",
                          first, second),
              "repeat both sides equally often, or divide each by its own count"};
    case Difference::statistic:
      return {"a best time is compared with a typical one",
              fmt::format("One side is {} of its runs, and the other {}.", first, second),
              "take the same statistic on both sides"};
    case Difference::precision:
      return {"only one side may use TF32",
              fmt::format("Both multiply fp32 matrices, one in {} and the other in {}. TF32 keeps "
                          "only 10 bits of each mantissa.",
                          first, second),
              "give both sides the same math mode, or name it in the output"};
    default:
      return {
          "the cache is flushed on one side only",
          fmt::format("Both sides launch the same kernels, one on a {} cache and the other on a "
                      "{} one.",
                      first, second),
          "time both sides with the same harness"};
  }
}

}  // namespace

extern const Rule rule{
    .name = "unfair-comparison", .judge = judge, .explain = explain, .is_in_arithmetic = true};

}  // namespace gputrace::unfair_comparison
