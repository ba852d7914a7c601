#include "launcher/timers/discover/likely_timers.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <tuple>

namespace gputrace {
namespace {

/// Lower is likelier. Prefers pairs around kernels, then those with nothing running at either end,
/// then those within one call of a function rather than across two, then those on the closest
/// lines.
auto rank_of(const Candidate& pair) {
  const Discovery& process = *pair.process;
  const auto [start, stop] = pair.reads.back();
  const WorkRange range = pair.samples.back().work;
  const bool inherits = std::ranges::any_of(
      process.thread_work.completed(start->time, stop->time),
      [&](WorkIndex i) { return i < range.first && process.timeline.work[i].computes; });
  const SitePair sites = where_they_part(*pair.start->stack, *pair.stop->stack);
  const auto distance = sites.start->line > 0
                            ? std::int64_t{sites.stop->line} - sites.start->line
                            : static_cast<std::int64_t>(sites.stop->address - sites.start->address);
  return std::tuple(process.sums.count(range).computing == 0,
                    inherits || !process.sums.outstanding(range, stop->time).empty(),
                    -std::int64_t{sites.start->depth}, std::abs(distance));
}

}  // namespace

std::vector<const Candidate*> likely_host_timers(const Discovery& process, ClockSites taken) {
  using Shape = Candidate::Shape;
  std::multimap<std::pair<Shape, decltype(rank_of({}))>, const Candidate*> ranked;
  for (const Candidate& pair : process.candidates) {
    if (pair.stop == nullptr || pair.shape > Shape::cpu_timer || pair.shape == Shape::package_timer)
      continue;
    ranked.emplace(
        std::pair(pair.shape,
                  pair.shape == Shape::gpu_timer ? rank_of(pair) : decltype(rank_of(pair))()),
        &pair);
  }
  // If one call returns several clocks' values, only the clock that is printed counts as a timer.
  std::map<const Stack*, int> clocks;
  for (const ClockSite* site : taken) {
    if (site != nullptr) clocks[site->stack] = site->reads.front()->clock;
  }
  std::vector<const Candidate*> chosen;
  for (const auto& [rank, pair] : ranked) {
    if (taken.contains(pair->start) || taken.contains(pair->stop)) continue;
    if (const auto other = clocks.find(pair->stop->stack);
        other != clocks.end() && other->second != pair->stop->reads.front()->clock)
      continue;
    taken.insert({pair->start, pair->stop});
    chosen.push_back(pair);
  }
  return chosen;
}

bool are_dates_around_work(const Candidate& pair) {
  const auto is_the_users = [](const ClockSite* site) {
    return site->stack->frames().front().is_user_code();
  };
  return pair.source == Candidate::Source::calendar_clock &&
         pair.shape == Candidate::Shape::possible && pair.start != pair.stop &&
         !pair.is_running_total && is_the_users(pair.start) && is_the_users(pair.stop) &&
         pair.samples.back().work.size() > 0;
}

}  // namespace gputrace
