#include "launcher/ties/changed_timers.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

using Changes = std::vector<const TimerChange*>;

/// A product of powers of some timers, and the range of its logarithm.
struct Product {
  Changes timers;
  double least = 0;
  double most = 0;

  [[nodiscard]] Product times(const TimerChange* timer, double power) const {
    Product more = *this;
    more.timers.push_back(timer);
    more.least += power * (power > 0 ? timer->least : timer->most);
    more.most += power * (power > 0 ? timer->most : timer->least);
    return more;
  }
};

std::vector<Product> singles_of(const Changes& timers) {
  std::vector<Product> all;
  for (const TimerChange* timer : timers) all.push_back(Product().times(timer, 1));
  return all;
}

/// Speed-ups, products, and geometric means of two timers or of all.
std::vector<Product> combinations_of(Changes timers) {
  constexpr std::size_t most_timers = 32;
  std::erase_if(timers, [](const TimerChange* timer) { return !timer->is_known; });
  std::vector<Product> all;
  if (timers.size() < 2 || timers.size() > most_timers) return all;
  Product mean;
  for (std::size_t i = 0; i < timers.size(); ++i) {
    mean = mean.times(timers[i], 1 / static_cast<double>(timers.size()));
    for (const TimerChange* other : std::span(timers).first(i)) {
      for (const auto [a, b] : {std::array{1.0, -1.0}, {1.0, 1.0}, {0.5, 0.5}})
        all.push_back(Product().times(other, a).times(timers[i], b));
    }
  }
  if (timers.size() > 2) all.push_back(std::move(mean));
  return all;
}

bool fits(const Product& product, const Movement& movement) {
  return std::ranges::any_of(std::array{movement.by_stretch, -movement.by_stretch}, [&](double by) {
    return by >= product.least - movement.precision && by <= product.most + movement.precision;
  });
}

/// The timers of those products that fit the movement beyond chance.
Attribution best_among(std::span<const Product> products, const Movement& movement) {
  Attribution found;
  std::size_t fitting = 0;
  for (const Product& product : products) {
    const double chance = static_cast<double>(products.size()) *
                          (product.most - product.least + 2 * movement.precision) /
                          std::abs(movement.by_stretch);
    if (!fits(product, movement) || !(chance <= limits::chance_of_factor)) continue;
    found.chance = std::min(found.chance, chance);
    found.needs_all = ++fitting == 1;
    for (const TimerChange* timer : product.timers) {
      if (std::ranges::count(found.timers, timer) == 0) found.timers.push_back(timer);
    }
  }
  return found;
}

/// Keeps the timers that have a property, unless none has it.
void prefer(Changes& timers, const auto& has) {
  if (std::ranges::any_of(timers, has)) std::erase_if(timers, std::not_fn(has));
}

}  // namespace

bool TimerChange::could_give(const Movement& movement) const {
  return movement.by_stretch != 0 && fits({.least = least, .most = most}, movement);
}

ChangedTimer name_of_timer(const Candidate& timer, std::uint32_t process) {
  return {
      process,
      timer.reads.empty() ? timer.event_runs.front().start_time : timer.reads.front().first->time,
      timer.time_of(0)};
}

ChangedTimers::ChangedTimers(const std::deque<Discovery>& processes,
                             std::span<const Candidate* const> known, std::span<const Rerun> runs) {
  const auto key_of = [](const ChangedTimer& name) {
    return std::tuple(name.process, name.start, name.stop);
  };
  std::map<decltype(key_of({})), TimerChange> changes;
  for (const Rerun& run : runs) {
    for (const ChangedTimer& timer : run.timers) {
      TimerChange& change = changes[key_of(timer)];
      if (run.kind == Rerun::Kind::true_lengths) change.faults = timer;
      if (run.kind != Rerun::Kind::stretched) continue;
      change.least = std::log(timer.least);
      change.most = std::log(timer.most);
    }
  }
  const std::set<const Candidate*> is_known(known.begin(), known.end());
  for (std::uint32_t i = 0; i < processes.size() && !changes.empty(); ++i) {
    for (const Candidate& timer : processes[i].candidates) {
      if (timer.reads.empty() && timer.event_runs.empty()) continue;
      const auto change = changes.find(key_of(name_of_timer(timer, i)));
      if (change == changes.end()) continue;
      TimerChange& own = all_.emplace_back(change->second);
      own.timer = &timer;
      own.is_known = is_known.contains(&timer);
      const auto [shortest, longest] =
          std::ranges::minmax(timer.samples, {}, &Sample::milliseconds);
      own.shortest_ms = shortest.milliseconds;
      own.longest_ms = longest.milliseconds;
    }
  }
}

const TimerChange* ChangedTimers::find(const Candidate& timer) const {
  const auto found = std::ranges::find(all_, &timer.whole(), &TimerChange::timer);
  return found != all_.end() ? &*found : nullptr;
}

Attribution ChangedTimers::behind(const Movement& movement, Nanos time) const {
  Changes earlier;
  for (const TimerChange& change : all_) {
    if (change.timer->time_of(0) <= time) earlier.push_back(&change);
  }
  const bool has_faults = movement.by_faults != 0;
  Attribution found = best_among(singles_of(earlier), movement);
  if (found.timers.empty()) found = best_among(combinations_of(earlier), movement);
  if (found.timers.empty()) found.timers = earlier;
  if (!found.needs_all) {
    prefer(found.timers, [&](const TimerChange* change) {
      const ChangedTimer& faults = change->faults;
      return has_faults ? faults.is_corrected || faults.is_displaced : faults.has_sound_runs;
    });
    prefer(found.timers, std::mem_fn(&TimerChange::is_known));
    // Of a loop's laps and its total, the total is named first.
    std::ranges::stable_sort(found.timers, std::greater(), [](const TimerChange* change) {
      const Candidate& timer = *change->timer;
      return std::pair(timer.time_of(timer.size() - 1), timer.samples.back().milliseconds);
    });
  }
  found.fits_one = std::ranges::any_of(
      earlier, [&](const TimerChange* change) { return change->could_give(movement); });
  return found;
}

}  // namespace gputrace
