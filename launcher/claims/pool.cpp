#include "launcher/claims/pool.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace gputrace {
namespace {

using Shape = Candidate::Shape;

/// A search looks at this many entries on each side. Where more fit, none is significant.
constexpr std::ptrdiff_t most_neighbours = 48;
constexpr double greatest_common_rarity = 100;
/// Of more samples, this many at each end can be found by themselves.
constexpr std::uint32_t most_single_samples = 500;
constexpr std::uint32_t most_samples_in_blocks = 20'000;
constexpr std::uint32_t most_equal_blocks = 16;
constexpr std::size_t most_natural_blocks = 128;
constexpr std::size_t most_percentiles = 6;

double rarity_for_label(const Summary& summary, const Label& label) {
  const Formula& formula = summary.formula;
  double rarity = 1;
  if (summary.divisor > 1) rarity = label.statistic == Statistic::sum ? 4 : 1.5;
  const bool is_per_item = label.is_per_item || formula.candidate->is_a_harness_loop();
  if (summary.divisor > 1 && is_per_item) rarity = 0.4;
  if (!label.statistic || formula.candidate->size() == 1) return rarity;
  // The greatest rate comes from the least time.
  const double place = formula.position / std::max(formula.size() - 1, 1U);
  const double distance =
      std::min(std::abs(place - label.fraction), label.fraction == 1 ? place : 1);
  const bool agrees =
      formula.size() > 1 && formula.statistic == label.statistic &&
      (formula.statistic != Statistic::quantile || distance * formula.size() <= 1.01);
  return rarity * (agrees ? 0.25 : 2);
}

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
  for (std::uint32_t i = 1; i < candidate.size() && blocks.size() <= most_natural_blocks; ++i) {
    if (candidate.work_key(i, with_size) != candidate.work_key(i - 1, with_size) ||
        work_before(i) > least_between)
      blocks.push_back({i, i});
    ++blocks.back().last;
  }
  return blocks.size() > 1 && blocks.size() <= most_natural_blocks ? blocks : std::vector<Block>();
}

/// Each with how rarely it is what a program prints.
using RareBlocks = std::vector<std::pair<Block, double>>;

RareBlocks single_samples(const Candidate& candidate) {
  const std::uint32_t count = candidate.size();
  RareBlocks all;
  for (std::uint32_t i = 0; i < count && count > 2; ++i) {
    if (i == most_single_samples) i = std::max(i, count - most_single_samples);
    all.push_back({{i, i + 1}, 4.0 * std::min(count, 2 * most_single_samples)});
  }
  return all;
}

/// Those that get every recipe.
RareBlocks blocks_to_try(const Candidate& candidate) {
  const std::uint32_t count = candidate.size();
  RareBlocks all{{{0, count}, 1}};
  if (candidate.shape <= Shape::cpu_timer && count <= most_samples_in_blocks) {
    const std::vector<Block> natural = natural_blocks(candidate);
    for (const Block block : natural) all.emplace_back(block, std::sqrt(natural.size()));
    for (std::uint32_t parts = 2; parts <= std::min(count, most_equal_blocks); ++parts) {
      for (std::uint32_t first = 0; count % parts == 0 && first < count; first += count / parts)
        all.push_back({{first, first + count / parts}, 4.0 * parts});
    }
  }
  if (candidate.is_a_harness_loop())
    std::ranges::copy(single_samples(candidate), std::back_inserter(all));
  return all;
}

}  // namespace

std::vector<Block> natural_blocks(const Candidate& candidate) {
  std::vector<Block> blocks = blocks_of(candidate, false);
  if (blocks.empty()) blocks = blocks_of(candidate, true);
  return blocks;
}

Pool::Pool(const std::deque<Discovery>& processes, const std::deque<Series>& output) {
  double claims = 0;
  for (const Series& series : output) {
    if (series.reads_as_claim) ++claims;
    const double fraction = series.label.fraction;
    if (fraction > 0 && fraction < 1 && fraction != 0.5 && percentiles_.size() < most_percentiles &&
        std::ranges::count(percentiles_, fraction) == 0)
      percentiles_.push_back(fraction);
  }
  for (const Discovery& process : processes) {
    for (const Candidate& candidate : process.candidates) {
      if (candidate.samples.empty()) continue;
      candidates_.push_back(&candidate);
      ++rivals_.at(static_cast<std::size_t>(candidate.shape));
      if (!output.empty()) add(candidate);
    }
  }
  // A program with several timers is expected to print several times.
  auto& [gpu, package, cpu, user, possible, remote] = rivals_;
  possible += package;
  // A package has many timers that it does not print, however many numbers there are.
  package = std::max(1.0, (package + gpu) / std::clamp(claims, 1.0, 4.0)) * (gpu > 0 ? 2 : 1);
  remote = 64 * (remote + possible + user + cpu + gpu);
  possible = 4 * (possible + user + cpu + gpu);
  user = 1.25 * (user + cpu + gpu);
  cpu = std::max(1.0, (cpu + gpu) / std::max(1.0, claims));
  gpu = std::max(1.0, gpu / std::max(1.0, claims));
  for (auto& entries : by_value_) std::ranges::stable_sort(entries, {}, &Entry::first);
}

void Pool::add(const Candidate& candidate) {
  std::vector<Summary>& summaries = summaries_[&candidate];
  Summarizer summarizer(candidate);
  for (const auto& [block, rarity] : blocks_to_try(candidate)) {
    for (Recipe recipe : recipes_for(candidate, block.first, block.last, percentiles_)) {
      recipe.rarity *= rarity;
      if (const auto summary = summarizer.apply(recipe, block.first, block.last))
        summaries.push_back(*summary);
    }
  }
  if (!candidate.is_a_harness_loop()) {
    for (const auto& [block, rarity] : single_samples(candidate))
      summaries.push_back(summary_of(candidate, block.first, rarity));
  }
  std::ranges::stable_sort(summaries, {}, &Summary::rarity);
  for (const Summary& summary : summaries) {
    const bool is_rare =
        summary.rarity > greatest_common_rarity || candidate.shape > Shape::user_reads;
    by_value_.at(is_rare ? 1 : 0).emplace_back(std::abs(summary.milliseconds), &summary);
  }
}

double Pool::rarity_of(const Summary& summary, const Label& label) const {
  const Shape shape = summary.formula.candidate->shape;
  const bool says_otherwise =
      (shape == Shape::gpu_timer && label.is_cpu_work && !label.is_gpu_work) ||
      (shape == Shape::cpu_timer && label.is_gpu_work && !label.is_cpu_work);
  return summary.rarity * rivals_.at(static_cast<std::size_t>(shape)) *
         rarity_for_label(summary, label) * (says_otherwise ? 4 : 1);
}

void Pool::add_near(std::span<const Window> windows, std::vector<const Summary*>& found) const {
  for (const Window& window : windows) {
    for (const std::vector<Entry>& entries : by_value_) {
      const auto find = [&](double ms) {
        return std::ranges::lower_bound(entries, ms, {}, &Entry::first);
      };
      const auto middle = find(window.middle);
      std::ranges::transform(middle - std::min(most_neighbours, middle - find(window.low)),
                             middle + std::min(most_neighbours, find(window.high) - middle),
                             std::back_inserter(found), &Entry::second);
    }
  }
}

void Pool::add_likely(const Candidate& candidate, double rarity,
                      std::vector<const Summary*>& found) const {
  for (const Summary& summary : summaries_.at(&candidate)) {
    if (summary.rarity > rarity) break;
    found.push_back(&summary);
  }
}

}  // namespace gputrace
