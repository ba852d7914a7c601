#include "launcher/timers/measure/own_cost.h"

#include "launcher/support/statistics.h"

namespace gputrace {
namespace {

/// Tracing costs a share of each call. It also pushes the program's own code and data out of the
/// CPU's caches, which costs a share of the time between calls.
struct Shares {
  double of_call;
  double of_host_code;
};

constexpr Shares while_recording{.of_call = 0.36, .of_host_code = 0.12};
constexpr Shares while_paused{.of_call = 0.25, .of_host_code = 0.08};
constexpr Shares while_detached{.of_call = 0.09, .of_host_code = 0.03};
/// After this many nanoseconds of host code, the CPU's caches have recovered from a traced call.
constexpr double longest_host_code = 30'000;
/// The GPU's idle time between two kernels that are both already queued.
constexpr double least_idle = 1'000;
/// The share of a call's cost that comes before the work reaches the GPU. A wait hides the rest.
constexpr double share_before_hand_over = 0.72;
/// The device takes this much longer over a transfer that CUPTI times.
constexpr double timing_a_transfer = 1'100;
/// What a profiling event adds to a command in NVIDIA's OpenCL. In PoCL it is almost nothing.
constexpr double nvidias_opencl_event = 7'400;

Shares shares_of(const Work& work) {
  if (!work.is_unsampled) return while_recording;
  return work.was_paused ? while_paused : while_detached;
}

}  // namespace

OwnCost::OwnCost(const Timeline& timeline) : timeline_(timeline) {
  constexpr std::size_t most_samples = 500;
  constexpr double usual_call = 5'000;
  std::vector<double> calls;
  for (std::size_t i = 0; i < timeline.work.size(); i += 1 + timeline.work.size() / most_samples) {
    if (timeline.work[i].computes) calls.push_back(timeline.work[i].call_length);
  }
  typical_call_ = median(calls).value_or(usual_call);
  before_block_.emplace_back();
  for (WorkIndex end = block_size; end <= timeline.work.size(); end += block_size)
    before_block_.push_back(add_up(end - block_size, end, before_block_.back()));
}

OwnCost::Sum OwnCost::of(WorkIndex index) const {
  const Work& work = timeline_.work[index];
  if (work.activity_count == 0 || index == 0) return {};
  const Work& previous = timeline_.work[index - 1];
  const auto idle = static_cast<double>(timeline_.activities_of(work).front().start -
                                        timeline_.end_of(previous).value_or(0));
  if (work.api == Api::opencl) {
    const double cost =
        work.has_added_event && timeline_.uses_nvidias_opencl ? nvidias_opencl_event : 0;
    return {0, std::clamp(idle - least_idle, 0.0, cost)};
  }
  const auto [of_call, of_host_code] = shares_of(work);
  const bool follows_wait = timeline_.completed_at(previous) <= work.submitted;
  const Nanos host_code =
      work.submitted - (follows_wait ? timeline_.completed_at(previous) : previous.returned());
  const double cost =
      (follows_wait ? share_before_hand_over : 1) * of_call *
          std::min<double>(work.call_length, 1.5 * typical_call_) +
      of_host_code * std::clamp(static_cast<double>(host_code), 0.0, longest_host_code);
  const double delay = std::clamp(idle - least_idle, 0.0, cost);
  const bool holds_things_up = delay < cost || timeline_.completed_at(work) <= work.returned();
  return {cost, delay + (!work.computes && !work.is_unsampled && holds_things_up ? timing_a_transfer
                                                                                 : 0)};
}

OwnCost::Sum OwnCost::add_up(WorkIndex first, WorkIndex last, Sum sum) const {
  for (WorkIndex i = first; i < last; ++i) {
    const Sum one = of(i);
    sum.on_the_host += one.on_the_host;
    sum.delay += one.delay;
  }
  return sum;
}

OwnCost::Sum OwnCost::within(WorkRange range) const {
  if (range.size() < 2 * block_size) return add_up(range.first, range.last, {});
  const auto before = [&](WorkIndex index) {
    return add_up(index - index % block_size, index, before_block_[index / block_size]);
  };
  const Sum first = before(range.first);
  const Sum last = before(range.last);
  return {last.on_the_host - first.on_the_host, last.delay - first.delay};
}

}  // namespace gputrace
