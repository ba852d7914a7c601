#include "launcher/ties/pool.h"

#include <algorithm>
#include <cmath>

#include "launcher/ties/limits.h"
#include "launcher/timers/discover/likely_timers.h"

namespace gputrace {
namespace {

using Shape = Candidate::Shape;

std::vector<Block> blocks_of(const Candidate& candidate, bool with_size) {
  const std::vector<Sample>& samples = candidate.samples;
  const auto work_before = [&](std::uint32_t i) {
    return std::int64_t{samples[i].work.first} - samples[i - 1].work.last;
  };
  if (candidate.size() < 3) return {};
  std::int64_t least_between = work_before(1);
  for (std::uint32_t i = 2; i < candidate.size(); ++i)
    least_between = std::min(least_between, work_before(i));
  std::vector<Block> blocks{{0, 1}};
  for (std::uint32_t i = 1; i < candidate.size() && blocks.size() <= limits::natural_blocks; ++i) {
    if (candidate.work_key(i, with_size) != candidate.work_key(i - 1, with_size) ||
        work_before(i) > least_between)
      blocks.push_back({i, i});
    ++blocks.back().last;
  }
  return blocks.size() > 1 && blocks.size() <= limits::natural_blocks ? blocks
                                                                      : std::vector<Block>();
}

struct BlockToTry {
  Block block;
  /// The steps that choosing this block adds, and the most steps that its recipes may have.
  Steps steps = 0;
  Steps most = family_count;
};

/// All the runs together, each run alone, and the parts of a sweep. Few parts cost fewer steps than
/// many.
std::vector<BlockToTry> blocks_to_try(const Candidate& candidate) {
  const std::uint32_t count = candidate.size();
  std::vector<BlockToTry> all{{{0, count}}};
  const auto add = [&](Block block, std::size_t parts, Steps steps) {
    const bool are_few = parts <= limits::blocks_for_all_formulas;
    // A single run has a recipe for each divisor, and a harness's loop needs all of them.
    const Steps most = block.last - block.first == 1
                           ? static_cast<Steps>(are_few || candidate.is_a_harness_loop())
                           : 1;
    all.push_back({block, are_few ? steps : steps + 1,
                   are_few && block.last - block.first > 1 ? family_count : most});
  };
  const bool has_singles = count > 2 && candidate.shape != Shape::remote;
  const std::uint32_t singles = has_singles ? std::min(count, 2 * limits::single_runs) : 0;
  for (std::uint32_t i = 0; i < singles; ++i) {
    const std::uint32_t run = i < singles / 2 ? i : count - singles + i;
    add({run, run + 1}, count, 1);
  }
  if (candidate.shape > Shape::cpu_timer) return all;
  const std::vector<Block> natural = natural_blocks(candidate);
  for (const Block block : natural.size() < count ? natural : std::vector<Block>())
    add(block, natural.size(), 1);
  const std::uint32_t most_parts =
      count <= limits::runs_for_all_formulas ? std::min(count / 2, limits::equal_blocks) : 0;
  for (std::uint32_t parts = 2; parts <= most_parts; ++parts) {
    for (std::uint32_t first = 0; count % parts == 0 && first < count; first += count / parts)
      add({first, first + count / parts}, parts, 2);
  }
  return all;
}

}  // namespace

std::vector<Block> natural_blocks(const Candidate& candidate) {
  std::vector<Block> blocks = blocks_of(candidate, false);
  if (blocks.empty()) blocks = blocks_of(candidate, true);
  return blocks;
}

Pool::Pool(const std::deque<Discovery>& processes, std::span<const Candidate* const> likely,
           const std::deque<Series>& output)
    : likely_(likely.begin(), likely.end()), is_likely_(likely.begin(), likely.end()) {
  for (const Series& series : output) {
    const double fraction = series.label.fraction;
    if (fraction > 0 && fraction < 1 && fraction != 0.5 &&
        percentiles_.size() < limits::percentiles &&
        std::ranges::count(percentiles_, fraction) == 0)
      percentiles_.push_back(fraction);
  }
  for (const Discovery& process : processes) {
    for (const Candidate& candidate : process.candidates) {
      if (candidate.samples.empty()) continue;
      candidates_.push_back(&candidate);
      add(candidate);
    }
  }
  add_sums();
  std::vector<double> so_far;
  for (Family& own : families_) {
    for (const Summary& summary : own.summaries) {
      so_far.push_back(std::abs(summary.milliseconds));
      own.by_value.emplace_back(so_far.back(), &summary);
      for (const double ms : summary.from_doubles_ms) {
        if (ms > 0 && std::abs(ms / summary.milliseconds - 1) > limits::float_error)
          own.by_value.emplace_back(ms, &summary);
      }
    }
    std::ranges::stable_sort(own.by_value, {}, [](const auto& entry) { return entry.first; });
    std::ranges::sort(so_far);
    own.coverage = ValueSet(so_far);
  }
  index_single_runs();
}

Steps Pool::steps_of(const Candidate& candidate) const {
  if (is_likely_.contains(&candidate) || are_dates_around_work(candidate)) return 0;
  if (candidate.shape <= Shape::user_reads) return 1;
  return candidate.shape == Shape::possible ? 2 : 4;
}

void Pool::add(const Candidate& candidate) {
  const Steps own = steps_of(candidate);
  Summarizer summarizer(candidate);
  for (const auto [block, steps, most] : blocks_to_try(candidate)) {
    const Steps room = std::min(most, family_count - 1 - own - steps);
    if (room < 0) continue;
    for (const Recipe& recipe :
         recipes_for(candidate, block.first, block.last, percentiles_, room)) {
      if (auto summary = summarizer.apply(recipe, block.first, block.last))
        add(std::move(*summary), own + steps + recipe.steps);
    }
  }
}

void Pool::add_sums() {
  for (const Statistic statistic : {Statistic::sum, Statistic::mean}) {
    std::vector<Term> all;
    for (const Candidate* timer : likely_) {
      const auto whole = Summarizer(*timer).apply({.statistic = statistic}, 0, timer->size());
      if (whole && timer->shape == Shape::gpu_timer) all.push_back({*whole});
    }
    if (all.size() < 2) return;
    // Of many timers, as when one helper is called from everywhere, only the sum of all is tried.
    const unsigned choices = all.size() <= limits::summands ? (1U << all.size()) - 1 : 0;
    for (unsigned chosen = 3; chosen < choices; ++chosen) {
      std::vector<Term> some;
      for (std::size_t i = 0; i < all.size(); ++i) {
        if ((chosen >> i & 1U) != 0) some.push_back(all[i]);
      }
      if (some.size() > 1) add(sum_of(std::move(some)), 3);
    }
    add(sum_of(std::move(all)), 2);
  }
}

void Pool::add(Summary summary, Steps steps) {
  families_.at(static_cast<std::size_t>(steps)).summaries.push_back(std::move(summary));
}

void Pool::index_single_runs() {
  for (const Family& own : families_) {
    for (const Summary& summary : own.summaries) {
      const Formula& runs = summary.formula;
      const bool is_unchanged = summary.divisor == 1 && summary.grain_ms == 0 && !summary.terms;
      if (runs.size() == 1 && is_unchanged && is_likely_.contains(runs.candidate))
        runs_by_end_.emplace_back(runs.candidate->time_of(runs.first), &summary);
    }
  }
  std::ranges::stable_sort(runs_by_end_, {}, [](const auto& entry) { return entry.first; });
}

const Summary* Pool::last_run_before(Nanos time) const {
  const auto later = std::ranges::upper_bound(runs_by_end_, time, {},
                                              [](const auto& entry) { return entry.first; });
  return later == runs_by_end_.begin() ? nullptr : std::prev(later)->second;
}

double Pool::chance(double width, Steps steps) const {
  return families_.at(static_cast<std::size_t>(steps)).coverage.chance(width);
}

void Pool::visit_near(double milliseconds, double reach, Steps steps,
                      const std::function<void(const Summary&)>& visit) const {
  const auto& entries = families_.at(static_cast<std::size_t>(steps)).by_value;
  const auto find = [&](double ms) {
    return std::ranges::lower_bound(entries, ms, {}, [](const auto& entry) { return entry.first; });
  };
  const auto middle = find(milliseconds);
  const auto last = middle + std::min(limits::nearest_times, find(milliseconds + reach) - middle);
  for (auto entry = middle - std::min(limits::nearest_times, middle - find(milliseconds - reach));
       entry != last; ++entry)
    visit(*entry->second);
}

}  // namespace gputrace
