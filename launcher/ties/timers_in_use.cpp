#include "launcher/ties/timers_in_use.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "launcher/timers/discover/likely_timers.h"

namespace gputrace {
namespace {

/// The first few numbers of the series that may be a log's clock.
struct LoggedTimes {
  std::vector<Number> since_start;
  std::vector<Number> whole;
};

LoggedTimes logged_times(const std::deque<Series>& output) {
  constexpr std::size_t most_series = 1000;
  constexpr int digits_of_a_clock = 7;
  LoggedTimes logged;
  for (const Series& series : output | std::views::take(most_series)) {
    for (std::uint32_t i = 0; i < std::min(series.size(), 8U); ++i) {
      for (const Number& number : series.readings(i)) {
        if (series.is_stamp) logged.since_start.push_back(number);
        if (number.significant_digits >= digits_of_a_clock) logged.whole.push_back(number);
      }
    }
  }
  return logged;
}

bool any_shows(std::span<const Number> numbers, double milliseconds) {
  return std::ranges::any_of(numbers, [&](const Number& number) {
    return std::ranges::any_of(time_units, [&](const TimeUnit& unit) {
      return std::abs(number.value * unit.milliseconds - milliseconds) <=
             number.quantum * unit.milliseconds + 1e-3;
    });
  });
}

/// Whether a log prints the stop's value, as it is or since the log's start. Such a read does not
/// stop a timer.
bool is_logged(const Candidate& pair, const LoggedTimes& logged) {
  return any_shows(logged.since_start, pair.samples.front().milliseconds) ||
         (pair.shape == Candidate::Shape::gpu_timer &&
          any_shows(logged.whole, to_ms(pair.stop->reads.front()->value)));
}

}  // namespace

std::vector<const Candidate*> likely_timers(const std::deque<Discovery>& processes,
                                            const std::deque<Series>& output, const Ties& ties) {
  const LoggedTimes logged = logged_times(output);
  std::vector<const Candidate*> likely;
  for (const Discovery& process : processes) {
    ClockSites taken;
    for (const Candidate& candidate : process.candidates) {
      if (candidate.samples.empty()) continue;
      if ((!candidate.event_runs.empty() && candidate.shape != Candidate::Shape::package_timer) ||
          ties.is_printed(candidate)) {
        likely.push_back(&candidate);
        taken.insert({candidate.start, candidate.stop});
      } else if (candidate.stop != nullptr && candidate.stop->is_direct &&
                 is_logged(candidate, logged)) {
        taken.insert(candidate.stop);
      }
    }
    std::ranges::copy(likely_host_timers(process, std::move(taken)), std::back_inserter(likely));
  }
  return likely;
}

}  // namespace gputrace
