#include "launcher/counts/samples.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "launcher/counts/limits.h"

namespace gputrace {
namespace {

/// Null unless the work is the launch of one CUDA kernel.
const Activity* kernel_of(const Timeline& timeline, WorkIndex index) {
  const Work& work = timeline.work[index];
  return work.computes && work.api == Api::cuda && work.activity_count == 1
             ? timeline.activities_of(work).data()
             : nullptr;
}

}  // namespace

Samples::Samples(std::span<const Rerun> reruns) {
  for (const Rerun& run : reruns) {
    for (const trace::LaunchReport& launch : run.launches) results_[launch.fingerprint] = &launch;
  }
}

std::uint64_t Samples::place_of(const Timeline& timeline, WorkIndex launch) {
  const auto kind_of = [&](WorkIndex index) {
    const Stack* const stack = timeline.work[index].stack;
    const auto [known, is_new] = fingerprints_.try_emplace(stack);
    if (is_new) known->second = fingerprint_of(*stack);
    return std::pair(known->second, kernel_of(timeline, index)->size);
  };
  std::vector<std::uint32_t>& earlier = earlier_[&timeline];
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> counts;
  for (auto i = static_cast<WorkIndex>(earlier.size()); i < timeline.work.size(); ++i)
    earlier.push_back(kernel_of(timeline, i) != nullptr ? counts[kind_of(i)]++ : 0);
  const auto [stack, blocks] = kind_of(launch);
  return trace::Fingerprint::of_launch(stack, blocks, earlier[launch]);
}

std::vector<LaunchSample> Samples::of(std::span<const MeasuredRun> runs) {
  const Timeline& timeline = *runs.front().timeline;
  std::map<std::tuple<const Stack*, trace::Id, std::uint32_t>, std::vector<WorkIndex>> kinds;
  std::optional<QueueId> queue;
  Nanos busy_until = 0;
  for (const MeasuredRun& run : runs) {
    const WorkRange range = run.range.value_or(WorkRange{});
    for (WorkIndex i = range.first; i < range.last; ++i) {
      const Work& work = timeline.work[i];
      if (!work.computes) continue;
      // Kernels that run side by side may wait for each other, and would hang if run one by one.
      const Activity* const kernel = kernel_of(timeline, i);
      if (kernel == nullptr || (kernel->start < busy_until && queue != work.point.queue)) return {};
      queue = work.point.queue;
      busy_until = std::max(busy_until, kernel->end);
      kinds[{work.stack, trace::Id{kernel->name}, kernel->size}].push_back(i);
    }
  }
  const auto length_of = [&](WorkIndex i) {
    return static_cast<double>(kernel_of(timeline, i)->end - kernel_of(timeline, i)->start);
  };
  std::vector<LaunchSample> samples;
  for (const auto& [kind, launches] : kinds) {
    std::vector<double> lengths(launches.size());
    std::ranges::transform(launches, lengths.begin(), length_of);
    const double sum = std::reduce(lengths.begin(), lengths.end());
    const auto middle = lengths.begin() + std::ssize(lengths) / 2;
    std::ranges::nth_element(lengths, middle);
    // Take the first typical launch, since a harness may make fewer launches in a slower run.
    const WorkIndex chosen = *std::ranges::find_if(launches, [&](WorkIndex i) {
      return std::abs(length_of(i) - *middle) <=
             (limits::spread_of_like_launches - 1) * std::abs(*middle);
    });
    samples.push_back({place_of(timeline, chosen), static_cast<Nanos>(length_of(chosen)),
                       static_cast<double>(launches.size()), sum});
  }
  std::ranges::sort(samples, {}, &LaunchSample::place);
  return samples;
}

std::optional<CountedWork> Samples::counted(std::span<const LaunchSample> samples) const {
  CountedWork all;
  double most_flops = 0;
  double nanoseconds = 0;
  double vague_nanoseconds = 0;
  for (const LaunchSample& sample : samples) {
    const auto result = results_.find(sample.place);
    if (result == results_.end() || result->second->length <= 0) return std::nullopt;
    const trace::LaunchReport& report = *result->second;
    const auto [shorter, longer] =
        std::minmax({static_cast<double>(sample.length), static_cast<double>(report.length)});
    // If the lengths differ this much, the later run made a different launch at that place.
    if (!(shorter > 0) ||
        longer > limits::change_under_counters * shorter + limits::slack_under_counters)
      return std::nullopt;
    // A launch that took longer than the counted one may have done more.
    const double most_launches = std::max(sample.launches, sample.nanoseconds / shorter);
    for (const auto& [sum, own] :
         {std::pair(&all.bytes, report.bytes), {&all.flops, report.flops}}) {
      sum->amount += own.amount * sample.launches;
      sum->most += own.most * most_launches;
    }
    if (report.flops.amount * sample.launches > most_flops) {
      most_flops = report.flops.amount * sample.launches;
      all.precision = report.precision;
    }
    nanoseconds += sample.nanoseconds;
    if (sample.launches > 1 && sample.length < limits::telling_length)
      vague_nanoseconds += sample.nanoseconds;
  }
  all.is_telling = vague_nanoseconds <= (limits::spread_of_like_launches - 1) * nanoseconds;
  return samples.empty() ? std::nullopt : std::optional(all);
}

bool Samples::are_on_zeros(std::span<const LaunchSample> samples) const {
  double balance = 0;
  for (const LaunchSample& sample : samples) {
    const auto result = results_.find(sample.place);
    const bool is_on_zeros = result != results_.end() && result->second->has_zero_input;
    balance += is_on_zeros ? sample.nanoseconds : -sample.nanoseconds;
  }
  return balance > 0;
}

}  // namespace gputrace
