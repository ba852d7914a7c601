// A harness's result line can only come from that harness's timer. So it is enough that the digits
// fit, even if such a fit could happen by chance.

#include <algorithm>

#include "launcher/ties/search.h"

namespace gputrace {
namespace {

std::optional<Tie> among_timers_of(const Harness* harness, Search& search, Place place) {
  const Target target(place);
  for (Steps family = 0; family < family_count; ++family) {
    std::optional<Tie> tie;
    for (const double unit : target.units(Hypothesis::as_printed)) {
      const Number& number = target.number();
      search.pool.visit_near(
          number.value * unit, Target::reach(number, unit), family, [&](const Summary& summary) {
            if (summary.formula.candidate->whole().harness != harness) return;
            const std::optional<Fit> fit = target.fit(summary, Hypothesis::as_printed);
            if (!fit || fit->tie.mistake != Mistake::none) return;
            if (!tie) tie = fit->tie;
            tie->add_rival(summary.formula);
          });
    }
    if (!tie) continue;
    tie->basis = Basis::harness;
    return tie;
  }
  return std::nullopt;
}

}  // namespace

void tie_harness_results(Search& search, const std::deque<Discovery>& processes) {
  const std::set<const Harness*> harnesses = harnesses_of(processes);
  for (const Series& series : search.output) {
    if (series.kind != Meaning::Kind::duration || !series.unit) continue;
    // Shorten the line, since std::regex recurses on every character and could overflow the stack.
    const std::string line(series.line_of(0).substr(0, 400));
    for (const Harness* harness : harnesses) {
      if (!harness->result || !std::regex_search(line, *harness->result)) continue;
      search.for_each_untied(series,
                             [&](Place place) { return among_timers_of(harness, search, place); });
    }
  }
}

}  // namespace gputrace
