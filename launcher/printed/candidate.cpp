#include "launcher/printed/candidate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gputrace {
namespace {

void add_statistics(const Candidate& candidate, std::uint32_t first, std::uint32_t last,
                    double rarity, std::vector<Summary>& summaries) {
  const auto value = [&](std::uint32_t index) { return candidate.samples[index].milliseconds; };
  std::vector<std::uint32_t> order(last - first);
  std::iota(order.begin(), order.end(), first);
  const double sum = std::transform_reduce(order.begin(), order.end(), 0.0, std::plus(), value);
  const auto count = static_cast<double>(order.size());
  summaries.push_back({sum / count, 3 * rarity, 1, first, last, {}});
  summaries.push_back({sum, 6 * rarity, count, first, last, {}});

  const auto [shortest, longest] = std::ranges::minmax(order, {}, value);
  const auto middle = order.begin() + std::ssize(order) / 2;
  std::ranges::nth_element(order, middle, {}, value);
  const std::uint32_t upper = *middle;
  const std::uint32_t lower =
      order.size() % 2 == 1 ? upper : *std::ranges::max_element(order.begin(), middle, {}, value);
  summaries.push_back({value(shortest), 6 * rarity, 1, first, last, shortest});
  summaries.push_back({value(longest), 12 * rarity, 1, first, last, longest});
  summaries.push_back({(value(lower) + value(upper)) / 2, 8 * rarity, 1, first, last, upper});
  summaries.push_back({value(upper), 12 * rarity, 1, first, last, upper});
  summaries.push_back({value(lower), 24 * rarity, 1, first, last, lower});
}

/// The launches, all submissions, and how often the first, middle and last came from their places.
std::array<std::uint32_t, 5> divisors_of(const Candidate& candidate, WorkRange work) {
  if (candidate.sums == nullptr || work.size() < 2) return {};
  const WorkSums& sums = *candidate.sums;
  return {sums.count(work).computing, sums.repeats(work, work.first + work.size() / 2),
          sums.repeats(work, work.first), sums.repeats(work, work.last - 1), work.size()};
}

}  // namespace

std::vector<Summary> summaries_of(const Candidate& candidate, std::uint32_t first,
                                  std::uint32_t last) {
  const auto& samples = candidate.samples;
  const bool is_single = last - first == 1;
  std::vector<Summary> summaries{
      {samples[last - 1].milliseconds, is_single ? 1.0 : 3.0, 1, last - 1, last, {}}};
  if (!is_single) {
    summaries.push_back({samples[first].milliseconds, 12, 1, first, first + 1, {}});
    add_statistics(candidate, first, last, 1, summaries);
    for (const std::uint32_t warm_ups : {1U, 2U, 3U, 4U, 5U, 10U, 20U, 25U, 50U, 100U}) {
      if (first + warm_ups + 1 >= last) break;
      add_statistics(candidate, first + warm_ups, last, warm_ups == 1 ? 5 : 40, summaries);
    }
  }

  const std::size_t undivided = summaries.size();
  const auto divisors = divisors_of(candidate, samples[last - 1].work);
  for (std::size_t kind = 0; kind < divisors.size(); ++kind) {
    const double divisor = divisors[kind] > 0 ? divisors[kind] : std::nan("");
    for (std::size_t i = 0; i < undivided; ++i) {
      Summary divided = summaries[i];
      divided.milliseconds /= divisor;
      divided.leverage /= divisor;
      divided.rarity *= kind == 0 ? 1.25 : 4;
      summaries.push_back(divided);
    }
  }
  return summaries;
}

}  // namespace gputrace
