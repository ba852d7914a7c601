#include "launcher/rules/warm_runs.h"

#include <fmt/format.h>

#include "launcher/timers/distribution.h"
#include "launcher/timers/median.h"

namespace gputrace {

bool is_cold(const Run& run) {
  return run.split && is_mismatch(run.split->sum_of(set_up_parts), recurring_ms(*run.split));
}

Runs warm_runs(const Timer& timer) {
  Runs warm;
  for (const Run& run : timer.runs) {
    if (run.split && run.truth.work.all > 0 && !is_cold(run)) warm.push_back(&run);
  }
  return warm;
}

double recurring_ms(const Split& split) {
  return split.sum_of(gpu_parts) + split.sum_of(idle_parts);
}

bool is_mostly_its_own_cost(const Runs& runs) {
  // A launch and a wait cost tens of microseconds at most. More than that has other causes.
  constexpr double most_own_cost_ms = 0.05;
  constexpr std::uint32_t most_submissions = 4;
  const auto median_of = [&](const auto& get) {
    return median(known_values(runs, get)).value_or(0);
  };
  const double idle =
      median_of([](const Run* run) { return run->split.value_or(Split{}).sum_of(idle_parts); });
  const double busy = median_of([](const Run* run) { return run->truth.busy_ms; });
  const double submissions = median_of([](const Run* run) { return run->truth.work.all; });
  return idle > busy / 2 && idle <= most_own_cost_ms && submissions <= most_submissions;
}

std::string percent(double part, double whole) {
  return fmt::format("{:.0f}%", 100 * part / whole);
}

}  // namespace gputrace
