// A hand-built program that times its work with a host clock, and prints what it likes.
#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

#include "tests/support/trace_builder.h"

namespace gputrace::test {

struct TimingProgram : TraceBuilder {
  std::mt19937 random{7};

  /// Times `body` with a host clock, at two sites from `site` on.
  template <class Body>
  double time(const Body& body, trace::Id site = 10) {
    const double start = clock(site);
    body();
    now += static_cast<Nanos>(random() % 9000);
    return clock(site + 1) - start;
  }

  double time_kernels(int count, double ms, bool waits, trace::Id site = 10) {
    return time(
        [&] {
          for (int i = 0; i < count; ++i) kernel(ms);
          if (waits) wait_all();
        },
        site);
  }

  /// Times one kernel with events, which read a little more.
  double time_with_events(double ms, trace::Id site = 2, int launches = 1) {
    const Handle start = event();
    const Handle stop = event();
    record(start);
    for (int i = 0; i < launches; ++i) kernel(ms);
    record(stop);
    wait_all();
    read(start, stop, launches * ms + 0.002 + 1e-6 * static_cast<double>(random() % 2000), site);
    return calls.back().milliseconds;
  }

  /// Only the digits are seen.
  void print(const std::string& format, double value) {
    output += fmt::format(fmt::runtime(format), value) + '\n';
  }

  /// Gives the text, and records the full value as printf does.
  std::string formatted(double value, int decimals) {
    values.push_back({.use = trace::ValueUse::to_decimals,
                      .time = now,
                      .value = value,
                      .operand = static_cast<double>(decimals)});
    return fmt::format("{:.{}f}", value, decimals);
  }

  /// As Python does.
  double divided(double dividend, double divisor) {
    values.push_back(
        {.use = trace::ValueUse::divided, .time = now, .value = dividend, .operand = divisor});
    return dividend / divisor;
  }
};

}  // namespace gputrace::test
