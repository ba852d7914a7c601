// Finds the SMs that share a cycle counter.
#include <algorithm>

#include "launcher/clocks/survey.h"

namespace gputrace::clocks {

SmCounters compare_counters(std::vector<SmReading> readings) {
  // The signal reaches the SMs within a microsecond or two.
  constexpr std::uint64_t same_counter_cycles = 5000;
  SmCounters counters;
  if (readings.empty()) return counters;

  const auto [earliest, latest] = std::ranges::minmax(readings, {}, &SmReading::global_ns);
  counters.global_spread_ns = latest.global_ns - earliest.global_ns;

  std::ranges::sort(readings, {}, &SmReading::sm);
  readings.erase(std::ranges::unique(readings, {}, &SmReading::sm).begin(), readings.end());
  std::ranges::sort(readings, {}, &SmReading::cycles);
  for (const SmReading& reading : readings) {
    const std::uint64_t offset = reading.cycles - readings.front().cycles;
    if (counters.groups == 0 || offset - counters.spread_cycles > same_counter_cycles)
      ++counters.groups;
    counters.spread_cycles = offset;
    counters.offsets.push_back({reading.sm, offset, counters.groups - 1});
  }
  std::ranges::sort(counters.offsets, {}, &SmOffset::sm);
  return counters;
}

}  // namespace gputrace::clocks
