#include "launcher/verdicts/medians.h"

#include <map>

#include "launcher/support/statistics.h"

namespace gputrace {

std::vector<double> values_of(std::span<const Measurement> runs, Time time) {
  return known_values(runs, [&](const Measurement& run) { return run.times.*time; });
}

std::vector<double> milliseconds_of(std::span<const Nanos> lengths) {
  return known_values(lengths, to_ms);
}

Times medians_of(std::span<const Measurement> runs) {
  return {median(values_of(runs, &Times::reported_ms)),
          median(values_of(runs, &Times::gpu_busy_ms)),
          median(values_of(runs, &Times::gpu_span_ms)),
          std::ranges::any_of(runs, &Times::is_estimated, &Measurement::times)};
}

std::optional<Spread> gpu_spread_of(const RangeSummary& range) {
  return range.busy.size() == range.lengths.size() ? spread_of(milliseconds_of(range.busy))
                                                   : std::nullopt;
}

std::vector<RankTimes> ranks_of(const Report& report, std::span<const Measurement> runs,
                                std::span<const std::uint32_t> other_processes) {
  std::map<std::pair<int, std::string>, std::vector<Measurement>> by_rank;
  const auto runs_of = [&](std::uint32_t position) {
    const JobProcess& process = report.processes.at(position);
    return process.rank ? &by_rank[{*process.rank, process.host}] : nullptr;
  };
  for (const std::uint32_t position : other_processes) runs_of(position);
  for (const Measurement& run : runs) {
    if (auto* const own = runs_of(run.process)) own->push_back(run);
  }
  std::vector<RankTimes> ranks;
  ranks.reserve(by_rank.size());
  for (const auto& [place, own] : by_rank)
    ranks.push_back({place.first, place.second, own.size(), medians_of(own)});
  return ranks;
}

}  // namespace gputrace
