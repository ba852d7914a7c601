// A printed rate of arithmetic or of bytes is beyond anything that the devices can do.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <regex>

#include "launcher/rules/rule.h"
#include "launcher/support/text.h"

namespace gputrace::impossible_rate {
namespace {

/// For clocks above the rated one, and for rounded counts.
constexpr double room = 1.5;
/// What a multiprocessor can read from its shared memory in a cycle.
constexpr double bytes_per_cycle = 128;

/// A multiprocessor's operations in a cycle, on sparse matrices of the narrowest floats or of
/// bytes.
struct Generation {
  int major;
  int minor;
  double operations;
};

constexpr auto generations = std::to_array<Generation>({{7, 0, 1024},
                                                        {7, 5, 2048},
                                                        {8, 0, 8192},
                                                        {8, 6, 4096},
                                                        {8, 9, 4096},
                                                        {9, 0, 16384},
                                                        {10, 0, 65536},
                                                        {10, 3, 98304},
                                                        {12, 0, 8192}});

/// For each second.
struct Limits {
  double operations = 0;
  double bytes = 0;
};

/// Of all the devices together. Nothing if one of them is unknown.
std::optional<Limits> limits_of(std::span<const Timeline* const> timelines) {
  Limits all;
  int job_size = 1;
  for (const Timeline* timeline : timelines) {
    if (timeline->work.empty()) continue;
    if (timeline->devices.empty()) return std::nullopt;
    job_size = std::max(job_size, timeline->job_size);
    for (const auto& [ordinal, device] : timeline->devices) {
      const auto* const known = std::ranges::find_if(generations, [&](const Generation& one) {
        return one.major == device.major && one.minor == device.minor;
      });
      const double cycles = 1e3 * device.clock_khz * device.multiprocessors;
      if (known == generations.end() || cycles <= 0) return std::nullopt;
      all.operations += cycles * known->operations;
      all.bytes += cycles * bytes_per_cycle;
    }
  }
  if (all.bytes == 0) return std::nullopt;
  return Limits{all.operations * job_size, all.bytes * job_size};
}

/// The limit in the series' own unit, or infinity.
double limit_for(const Series& series, const Limits& limits) {
  static const std::regex operations("[kmgtp] ?flop(s|s? ?/.*|s? per .*)", std::regex::icase);
  if (series.kind != Meaning::Kind::rate || !series.unit || !series.reads_as_claim) return INFINITY;
  const Unit& unit = *series.unit;
  if (std::regex_match(unit.name, operations)) return limits.operations * per_second_in(unit);
  return counts_bytes(unit) ? limits.bytes * per_second_in(unit) : INFINITY;
}

const Location* place_of(const Facts& facts, std::optional<std::size_t> timer) {
  if (timer || !facts.timers.empty()) return facts.timers[timer.value_or(0)].stop;
  const auto busy =
      std::ranges::find_if(facts.timelines, [](const Timeline* one) { return !one->work.empty(); });
  return &(*busy)->work.back().stack->site();
}

std::vector<Remark> remarks(const Facts& facts) {
  const std::optional<Limits> limits = limits_of(facts.timelines);
  std::vector<Remark> found;
  std::map<const Series*, double> limit_of;
  std::map<const Location*, std::size_t> by_place;
  for (std::size_t i = 0; limits && i < facts.claims.size(); ++i) {
    const Claim& claim = facts.claims[i];
    const auto [limit, is_new] = limit_of.try_emplace(claim.series);
    if (is_new) limit->second = limit_for(*claim.series, *limits);
    if (std::isinf(limit->second) || facts.judged[i].is_refuted ||
        !std::ranges::all_of(claim.series->readings(claim.position), [&](const Number& reading) {
          return reading.value > room * limit->second;
        }))
      continue;
    const Location* const place = place_of(facts, facts.judged[i].timer);
    const auto [entry, is_first] = by_place.try_emplace(place, found.size());
    if (is_first) {
      found.push_back(
          {.location = place,
           .explanation = {"a printed rate is beyond the GPU",
                           fmt::format("Even at its very best, the hardware reaches no more than "
                                       "{} {}.",
                                       rounded(limit->second),
                                       claim.series->unit.value_or(Unit{}).name),
                           "check the count of work and the unit, and that the timer holds all of "
                           "the work that is counted"},
           .printed_line = std::string(claim.series->line_of(claim.position))});
    }
    ++found[entry->second].count;
    // Without a tie it may be a figure that the program only quotes.
    if (facts.judged[i].is_proved) found[entry->second].refutes.push_back(i);
  }
  return found;
}

}  // namespace

extern const Rule rule{.name = "impossible-rate", .remarks = remarks};

}  // namespace gputrace::impossible_rate
