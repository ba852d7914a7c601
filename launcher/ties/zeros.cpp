// A time of zero, and the infinite rate that it gives, have no digits to fit. But no timer measures
// exactly zero, so they come from a failed read or from a time that was truncated to whole units.

#include <algorithm>
#include <cmath>
#include <limits>

#include "launcher/ties/search.h"

namespace gputrace {
namespace {

constexpr double unknown_scale = std::numeric_limits<double>::quiet_NaN();

/// The numbers without a tie that read as a time of exactly zero, or as an infinite rate.
std::vector<Place> find_zeros(const Search& search, Meaning::Kind kind) {
  std::vector<Place> zeros;
  for (const Series& series : search.output) {
    if (series.kind != kind || !series.reads_as_claim || series.may_be_data()) continue;
    for (std::uint32_t i = 0; i < series.size(); ++i) {
      const Place place{&series, i};
      if (search.ties.at(place) != nullptr) continue;
      const double value = Target(place).number().value;
      if (kind == Meaning::Kind::rate ? std::isinf(value) : value == 0) zeros.push_back(place);
    }
  }
  std::ranges::sort(zeros, {}, &Place::order);
  return zeros;
}

/// Without its full value, "0.00" may be a time that was only rounded.
bool may_be_rounded(const Search& search, Place zero) {
  return zero.number().seen == nullptr && !search.values.empty() &&
         Target(zero).number().quantum < 1;
}

double scale_for(const Series& series, const Formula& runs) {
  if (series.kind == Meaning::Kind::rate || !series.unit) return unknown_scale;
  const bool is_per_launch = series.label.is_per_item && runs.candidate->size() == 1;
  return 1 / (series.unit->milliseconds *
              (is_per_launch ? std::max(1U, counts_in(*runs.candidate, 0)[2]) : 1));
}

Formula all_runs_of(const Candidate& timer, const Series& series) {
  return {&timer, 0, timer.size(),
          series.label.statistic == Statistic::sum ? Statistic::sum : Statistic::mean};
}

/// The reads that failed and left a zero, in time order, and the timers whose reads all did so.
struct FailedReads {
  std::vector<Formula> reads;
  std::vector<const Candidate*> timers;
};

FailedReads failed_reads_in(const Pool& pool) {
  FailedReads found;
  for (const Candidate* timer : pool.candidates()) {
    if (!timer->has_failed_reads || timer->parent != nullptr) continue;
    const std::size_t before = found.reads.size();
    for (std::uint32_t i = 0; i < timer->size(); ++i) {
      if (!timer->event_runs[i].reported_ms && timer->samples[i].milliseconds == 0)
        found.reads.push_back({timer, i, i + 1});
    }
    if (found.reads.size() - before == timer->size()) found.timers.push_back(timer);
  }
  std::ranges::stable_sort(found.reads, {},
                           [](const Formula& read) { return read.candidate->time_of(read.first); });
  return found;
}

/// The failed reads behind zero `i`. Nothing unless the zeros pair up with the reads or with their
/// timers. The choice affects only the corrected number, not the verdict.
std::optional<Formula> reads_behind(std::span<const Place> zeros, std::size_t i,
                                    const FailedReads& failed) {
  const Series& series = *zeros[i].series;
  if (zeros.size() == failed.reads.size()) return failed.reads[i];
  if (series.size() == failed.reads.size()) return failed.reads[zeros[i].position];
  if (zeros.size() == failed.timers.size()) return all_runs_of(*failed.timers[i], series);
  if (failed.timers.size() == 1) return all_runs_of(*failed.timers.front(), series);
  return std::nullopt;
}

}  // namespace

void tie_failed_reads(Search& search) {
  const FailedReads failed = failed_reads_in(search.pool);
  if (failed.reads.empty()) return;
  for (const Meaning::Kind kind : {Meaning::Kind::duration, Meaning::Kind::rate}) {
    std::vector<Place> zeros = find_zeros(search, kind);
    if (kind == Meaning::Kind::duration)
      std::erase_if(zeros, [&](Place zero) { return may_be_rounded(search, zero); });
    for (std::size_t i = 0; i < zeros.size(); ++i) {
      const std::optional<Formula> runs = reads_behind(zeros, i, failed);
      search.ties.add(zeros[i], {{runs.value_or(failed.reads.front())},
                                 Basis::failed_read,
                                 kind == Meaning::Kind::rate,
                                 runs ? scale_for(*zeros[i].series, *runs) : unknown_scale});
    }
  }
}

double longest_untied_zero(const Search& search) {
  double longest = 0;
  for (const Place zero : find_zeros(search, Meaning::Kind::duration)) {
    const std::optional<Unit>& unit = zero.series->unit;
    if (unit && zero.number().seen == nullptr)
      longest = std::max(longest, Target(zero).number().quantum * unit->milliseconds);
  }
  return longest;
}

void tie_times_cut_to_zero(Search& search) {
  const std::vector<Place> zeros = find_zeros(search, Meaning::Kind::duration);
  const auto is_gpu_timer = [](const Candidate* one) {
    return one->shape == Candidate::Shape::gpu_timer;
  };
  const std::span likely = search.pool.likely();
  // If there is a second timer, or this timer's total is printed, a zero may be work that never
  // ran.
  if (zeros.empty() || std::ranges::count_if(likely, is_gpu_timer) != 1) return;
  const Candidate& timer = **std::ranges::find_if(likely, is_gpu_timer);
  const bool is_printed = search.ties.is_printed(timer);
  const Tie* last = nullptr;
  for (const Place zero : zeros) {
    const Series& series = *zero.series;
    if (is_printed && !series.label.is_per_item) continue;
    const Formula runs = series.size() == timer.size()
                             ? Formula{&timer, zero.position, zero.position + 1}
                             : all_runs_of(timer, series);
    const std::optional<Summary> time =
        Summarizer(timer).apply({.statistic = runs.statistic}, runs.first, runs.last);
    const double scale = scale_for(series, runs);
    if (zero.number().seen == nullptr || !time) continue;
    // The time may be truncated to whole seconds, and only then converted to the printed unit.
    if (time->milliseconds >= 1e3 && !(time->milliseconds * scale < 1)) continue;
    Summary cut = *time;
    cut.milliseconds = 0;
    search.ties.add(zero, {cut, Basis::value, false, scale, 0, Mistake::cut});
    last = search.ties.at(zero);
  }
  for (const Place rate : find_zeros(search, Meaning::Kind::rate)) {
    if (last == nullptr) break;
    Tie tie = *last;
    tie.is_rate = true;
    tie.scale = unknown_scale;
    search.ties.add(rate, std::move(tie));
  }
}

}  // namespace gputrace
