#include "launcher/timers/host_runs.h"

#include <algorithm>
#include <set>

#include "launcher/printed/matching.h"
#include "launcher/timers/printed_runs.h"

namespace gputrace {
namespace {

using Sites = std::set<const ClockSite*>;

/// Whether a log printed the site's first or last read as a time since the clock's origin.
bool is_printed_whole(const ClockSite& site, const Output& output) {
  return std::ranges::any_of(output.series, [&](const Series& series) {
    const auto shows = [&](const PrintedNumber& number, const ClockRead& read) {
      return number.readings.front().significant_digits >= 7 && could_be(number, to_ms(read.value));
    };
    const auto ends =
        std::span(series.numbers).first(std::min<std::size_t>(series.numbers.size(), 8));
    return std::ranges::any_of(
        ends, [&](const PrintedNumber& number) { return shows(number, *site.first_read); });
  });
}

/// Whether a log opened a line with the pair's interval.
bool is_printed_as_stamp(const ClockPair& pair, const Output& output) {
  const double ms = pair.candidate.samples.front().milliseconds;
  return std::ranges::any_of(output.series, [&](const Series& series) {
    return series.is_stamp && std::ranges::any_of(series.numbers, [&](const PrintedNumber& number) {
             return could_be(number, ms);
           });
  });
}

/// Places where one logging function printed the time since one start, for three callers or more.
Sites find_running_totals(const ClockPairs& pairs) {
  std::map<std::pair<const ClockSite*, std::string>, Sites> stops;
  for (const ClockPair& pair : pairs.pairs) {
    if (!pair.candidate.matches.empty())
      stops[{pair.start, pair.stop->stack->site().key()}].insert(pair.stop);
  }
  Sites totals;
  for (auto& [start, sites] : stops) {
    if (sites.size() >= 3) totals.merge(sites);
  }
  return totals;
}

/// Lower is likelier: around kernels, then with nothing running at either end, then within one call
/// of a function rather than across two, then tight.
auto rank_of(const ClockPair& pair, const Timeline& timeline, const Involvement& involvement) {
  const auto [start, stop] = pair.reads.back();
  const WorkRange range{start->next_work, stop->next_work};
  const WorkSums& sums = *pair.candidate.sums;
  const bool inherits = std::ranges::any_of(
      involvement.completed(start->time, stop->time),
      [&](WorkIndex i) { return i < range.first && timeline.work[i].computes; });
  const SitePair sites = where_they_part(*pair.start->stack, *pair.stop->stack);
  const auto distance = sites.start->line > 0
                            ? std::int64_t{sites.stop->line} - sites.start->line
                            : static_cast<std::int64_t>(sites.stop->address - sites.start->address);
  return std::tuple(sums.count(range).computing == 0,
                    inherits || !sums.outstanding(range, stop->time).empty(),
                    sites.stop - &pair.stop->stack->frames().back(), std::abs(distance));
}

std::vector<const ClockPair*> choose(const Timeline& timeline, const ClockPairs& pairs,
                                     const Output& output, const Involvement& involvement) {
  std::vector<const ClockPair*> chosen;
  std::vector<const ClockPair*> by_shape;
  const Sites running_totals = find_running_totals(pairs);
  Sites taken;
  for (const ClockPair& pair : pairs.pairs) {
    if (!pair.candidate.matches.empty()) {
      if (pair.restarts() && !running_totals.contains(pair.stop)) chosen.push_back(&pair);
      taken.insert({pair.start, pair.stop});
    } else if (pair.candidate.standing == Candidate::Standing::timer) {
      by_shape.push_back(&pair);
    }
  }
  for (const ClockPair& pair : pairs.pairs) {
    if (!by_shape.empty() && pair.stop->is_direct && is_printed_as_stamp(pair, output))
      taken.insert(pair.stop);
  }

  std::ranges::stable_sort(
      by_shape, {}, [&](const ClockPair* pair) { return rank_of(*pair, timeline, involvement); });
  for (const ClockPair* pair : by_shape) {
    if (taken.contains(pair->start) || taken.contains(pair->stop) ||
        is_printed_whole(*pair->stop, output))
      continue;
    taken.insert({pair->start, pair->stop});
    chosen.push_back(pair);
  }
  return chosen;
}

}  // namespace

std::vector<Run> find_host_runs(const Timeline& timeline, const ClockPairs& pairs,
                                const Output& output, Involvement& involvement) {
  std::vector<Run> runs;
  if (timeline.threads.empty()) return runs;
  for (const ClockPair* pair : choose(timeline, pairs, output, involvement)) {
    const auto is_involved = [&](const auto& reads) {
      return involvement.holds_between(*reads.first, *reads.second);
    };
    if (std::ranges::none_of(pair->reads, is_involved)) continue;
    std::vector<Run> own;
    for (std::size_t i = 0; i < pair->reads.size(); ++i) {
      const auto [start, stop] = pair->reads[i];
      own.push_back(
          {.timeline = &timeline,
           .start_stack = pair->start->stack,
           .stop_stack = pair->stop->stack,
           .start_time = start->time,
           .stop_time = stop->time,
           .thread = stop->thread,
           .range = pair->candidate.samples[i].work,
           .host = HostFacts{.candidate = &pair->candidate,
                             .counts_cpu_time = (stop->flags & trace::clock_flag::cpu_time) != 0},
           .sample = static_cast<std::uint32_t>(i),
           .reported_ms = pair->candidate.samples[i].milliseconds,
           .is_verifiable = !timeline.lacks_calls});
    }
    std::vector<Run*> pointers;
    pointers.reserve(own.size());
    for (Run& run : own) pointers.push_back(&run);
    attach_matches(pair->candidate, pointers);
    runs.insert(runs.end(), own.begin(), own.end());
  }
  return runs;
}

}  // namespace gputrace
