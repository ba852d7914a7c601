// Measures the host's clocks.
#include <sys/time.h>

#include <chrono>
#include <ctime>
#include <limits>

#include "launcher/clocks/survey.h"

namespace gputrace::clocks {
namespace {

using Steady = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// `read` gives nanoseconds. A clock that does not move in the time allowed keeps its stated step.
template <class Read>
HostClock measure(const char* name, double stated_step_ns, const Read& read) {
  constexpr int batch = 1000;
  std::int64_t step = std::numeric_limits<std::int64_t>::max();
  double reads = 0;
  const auto start = Steady::now();
  for (std::int64_t last = read(); Steady::now() - start < 20ms; reads += batch) {
    for (int i = 0; i < batch; ++i) {
      const std::int64_t value = read();
      if (value > last) step = std::min(step, value - last);
      last = value;
    }
  }
  const std::chrono::duration<double, std::nano> spent = Steady::now() - start;
  const bool has_moved = step != std::numeric_limits<std::int64_t>::max();
  return {name, has_moved ? static_cast<double>(step) : stated_step_ns, spent.count() / reads};
}

std::int64_t nanoseconds_in(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

HostClock measure(const char* name, clockid_t clock) {
  timespec time{};
  clock_getres(clock, &time);
  return measure(name, static_cast<double>(nanoseconds_in(time)), [&] {
    clock_gettime(clock, &time);
    return nanoseconds_in(time);
  });
}

}  // namespace

void survey_host(Survey& survey) {
  survey.host = {
      measure("steady_clock, perf_counter", CLOCK_MONOTONIC),
      measure("system_clock, time.time", CLOCK_REALTIME),
      measure("gettimeofday", 1e3,
              [] {
                timeval time{};
                gettimeofday(&time, nullptr);
                return nanoseconds_in({time.tv_sec, time.tv_usec * 1000});
              }),
      measure("clock (CPU time)", 1e9 / CLOCKS_PER_SEC,
              [] { return std::clock() * (1'000'000'000 / CLOCKS_PER_SEC); }),
      measure("time", 1e9, [] { return nanoseconds_in({std::time(nullptr), 0}); }),
  };
}

}  // namespace gputrace::clocks
