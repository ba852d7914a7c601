// A printed number equals a timer in one unit and is labelled with another.
#include <fmt/format.h>

#include "launcher/printed/candidate.h"
#include "launcher/rules/rule.h"
#include "launcher/rules/words.h"

namespace gputrace {
namespace {

std::optional<Severity> judge(const Run& run) {
  return run.mislabelled != nullptr ? std::optional(Severity::error) : std::nullopt;
}

Explanation explain(const Timer& /*timer*/, const Run& run) {
  const Match& match = *run.mislabelled;
  const Unit& label = *match.number->unit;
  const double factor = label.milliseconds / match.true_unit->milliseconds;
  return {.title = fmt::format("a time in {} is labelled {}", match.true_unit->name, label.name),
          .message = fmt::format("The printed number is the measured {} in {}.",
                                 duration(match.summary.milliseconds), match.true_unit->name),
          .fix = fmt::format("label it {}, or {} it by {:.0f}", match.true_unit->name,
                             factor > 1 ? "divide" : "multiply", factor > 1 ? factor : 1 / factor),
          .printed_line = match.line};
}

}  // namespace

extern const Rule wrong_unit_rule{"wrong-unit", judge, explain};

}  // namespace gputrace
