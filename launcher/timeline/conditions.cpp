#include "launcher/timeline/conditions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace gputrace {
namespace {

/// NVML's other bits are for an idle GPU, for clocks that the user or a display has set, and for
/// the reliability limit, which is the ordinary ceiling of a GPU at full boost.
constexpr auto throttle_reasons = std::to_array<std::pair<std::uint64_t, std::string_view>>({
    {0x04, "power cap"},
    {0x08, "hardware slowdown"},
    {0x10, "sync boost"},
    {0x60, "temperature"},
    {0x80, "power brake"},
    {0x200, "board limit"},
});

}  // namespace

std::string line_of(const ConditionSample& sample) {
  return fmt::format("{} {} {} {}\n", sample.time, sample.throttle_bits, sample.sm_mhz,
                     sample.other_processes);
}

ConditionLog read_conditions(std::istream& lines) {
  ConditionLog log;
  for (std::string line; std::getline(lines, line);) {
    ConditionSample sample;
    if (std::istringstream(line) >> sample.time >> sample.throttle_bits >> sample.sm_mhz >>
        sample.other_processes) {
      log.samples.push_back(sample);
    } else {
      log.problem = line;
    }
  }
  return log;
}

Conditions conditions_between(const ConditionLog& log, Nanos start, Nanos stop) {
  std::vector samples(
      std::ranges::lower_bound(log.samples, start - sampling_period, {}, &ConditionSample::time),
      std::ranges::upper_bound(log.samples, stop + sampling_period, {}, &ConditionSample::time));
  if (samples.empty())
    return {.unknown_because =
                log.problem.empty() ? "NVML took no sample while the timers ran" : log.problem};

  const auto [slowest, fastest] = std::ranges::minmax(samples, {}, &ConditionSample::sm_mhz);
  std::ranges::sort(samples, {}, &ConditionSample::other_processes);
  Conditions conditions{.samples = samples.size(),
                        .other_processes = samples[(samples.size() - 1) / 2].other_processes,
                        .lowest_sm_mhz = slowest.sm_mhz,
                        .highest_sm_mhz = fastest.sm_mhz};
  for (const auto& reason : throttle_reasons) {
    const auto count = std::ranges::count_if(samples, [&](const ConditionSample& sample) {
      return (sample.throttle_bits & reason.first) != 0;
    });
    if (10 * count >= std::ssize(samples)) conditions.throttle_reasons.emplace_back(reason.second);
  }
  return conditions;
}

}  // namespace gputrace
