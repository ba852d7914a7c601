// Processes get GPU time slices of a millisecond or more. Another process's slice shows as a kernel
// that starts late, or lasts a slice longer than usual, while nothing else of this process is
// running.
#include "launcher/timers/measure/other_processes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "launcher/support/statistics.h"

namespace gputrace {
namespace {

constexpr double shortest_time_slice = 500'000;
/// A kernel has a usual duration if this many launches are measured, and two thirds of them are
/// within `usual_spread` of the median.
constexpr std::size_t fewest_launches = 8;
constexpr double usual_spread = 0.1;

using KernelKind = std::tuple<const Stack*, trace::Id, std::uint32_t>;

/// Null unless the work is one CUDA kernel with measured times.
const Activity* measured_kernel(const Timeline& timeline, const Work& work) {
  return work.api == Api::cuda && work.computes && work.activity_count == 1 && !work.is_unsampled
             ? timeline.activities_of(work).data()
             : nullptr;
}

std::map<KernelKind, double> usual_lengths(const Timeline& timeline) {
  std::map<KernelKind, std::vector<double>> lengths;
  for (const Work& work : timeline.work) {
    if (const Activity* const kernel = measured_kernel(timeline, work))
      lengths[{work.stack, trace::Id{kernel->name}, kernel->size}].push_back(
          static_cast<double>(kernel->end - kernel->start));
  }
  std::map<KernelKind, double> usual;
  for (const auto& [kind, all] : lengths) {
    const double middle = median(all).value_or(0);
    const auto near = std::ranges::count_if(
        all, [&](double length) { return std::abs(length - middle) <= usual_spread * middle; });
    if (all.size() >= fewest_launches && 3 * near >= 2 * std::ssize(all)) usual[kind] = middle;
  }
  return usual;
}

/// For each piece of work, the earliest start among the work submitted after it.
std::vector<Nanos> next_starts(const Timeline& timeline) {
  std::vector<Nanos> starts(timeline.work.size(), never);
  for (std::size_t i = starts.size(); i-- > 1;) {
    starts[i - 1] = starts[i];
    for (const Activity& activity : timeline.activities_of(timeline.work[i]))
      starts[i - 1] = std::min(starts[i - 1], Nanos{activity.start});
  }
  return starts;
}

double if_a_time_slice(double nanoseconds) {
  return nanoseconds >= shortest_time_slice ? nanoseconds : 0;
}

}  // namespace

void find_preemption(const Timeline& timeline, std::vector<MeasuredRun>& runs) {
  if (!timeline.shares_gpu || runs.empty()) return;
  const std::map<KernelKind, double> usual = usual_lengths(timeline);
  const std::vector<Nanos> next_start = next_starts(timeline);
  // Running totals of the time lost, at each piece of work: without its start delay, and with it.
  std::vector<std::array<double, 2>> taken;
  double sum = 0;
  Nanos busy_until = 0;
  for (std::size_t i = 0; i < timeline.work.size(); ++i) {
    const Work& work = timeline.work[i];
    const Activity* const kernel = measured_kernel(timeline, work);
    const bool runs_alone =
        kernel != nullptr && busy_until <= kernel->start && kernel->end <= next_start[i];
    const double before = sum;
    if (runs_alone)
      sum += if_a_time_slice(
          static_cast<double>(kernel->start - std::max(work.returned(), busy_until)));
    taken.push_back({before, sum});
    const auto like =
        runs_alone ? usual.find({work.stack, trace::Id{kernel->name}, kernel->size}) : usual.end();
    if (like != usual.end()) {
      const double excess = static_cast<double>(kernel->end - kernel->start) - like->second;
      if (excess > usual_spread * like->second) sum += if_a_time_slice(excess);
    }
    // Work without times may have run until the host saw it end.
    busy_until = std::max(busy_until, timeline.end_of(work).value_or(timeline.completed_at(work)));
  }
  taken.push_back({sum, sum});
  for (MeasuredRun& run : runs) {
    if (!run.range || run.range->size() == 0 || run.truth.missed.all > 0) continue;
    // A start event is delayed like the first kernel, so an event timer omits that first delay.
    const double own_ms =
        (taken[run.range->last][0] - taken[run.range->first][run.host ? 0 : 1]) / 1e6;
    if (own_ms < run.reported_ms) run.preempted_ms = static_cast<float>(own_ms);
  }
}

}  // namespace gputrace
