#include "launcher/timers/timer.h"

#include <algorithm>
#include <map>

namespace gputrace {

std::vector<Timer> group_runs(std::vector<Run> runs) {
  std::ranges::stable_sort(runs, {}, &Run::start_time);
  std::vector<Timer> timers;
  std::map<std::pair<const Stack*, const Stack*>, std::size_t> by_stacks;
  std::map<std::tuple<TimerKind, std::string, std::string>, std::size_t> by_sites;
  for (const Run& run : runs) {
    const auto [known, has_new_stacks] = by_stacks.try_emplace({run.start_stack, run.stop_stack});
    if (has_new_stacks) {
      const SitePair sites = where_they_part(*run.start_stack, *run.stop_stack);
      const auto [timer, is_new] =
          by_sites.try_emplace({run.kind(), sites.start->key(), sites.stop->key()}, timers.size());
      if (is_new) timers.push_back({run.kind(), sites.start, sites.stop, {}});
      known->second = timer->second;
    }
    timers[known->second].runs.push_back(run);
  }
  return timers;
}

}  // namespace gputrace
