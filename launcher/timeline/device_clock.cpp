#include "launcher/timeline/device_clock.h"

#include <map>
#include <utility>

namespace gputrace {
namespace {

/// Commands of one device that agree on an offset.
struct Stretch {
  Nanos least_offset = std::numeric_limits<Nanos>::min();
  Nanos greatest_offset = never;
  std::vector<EndedCommand> commands;
};

/// A device's clock may start anywhere, so the arithmetic wraps.
Nanos offset_between(std::uint64_t device_time, Nanos host_time) {
  return static_cast<Nanos>(static_cast<std::uint64_t>(host_time) - device_time);
}

/// It takes the least offset, since a time that is too early cannot cause a false alarm.
void add_activities(const Stretch& stretch, const trace::Process& process, Timeline& timeline) {
  const auto on_host = [&](std::uint64_t time) {
    return static_cast<Nanos>(time + static_cast<std::uint64_t>(stretch.least_offset));
  };
  for (const auto [index, times] : stretch.commands) {
    Work& work = timeline.work[index];
    work.has_gpu_times = true;
    work.first_activity = static_cast<std::uint32_t>(timeline.activities.size());
    work.activity_count = 1;
    const Activity& activity = timeline.activities.emplace_back(
        activity_of(*times, on_host(times->start), on_host(times->end)));
    if (!timeline.activity_names.contains(activity.name))
      timeline.activity_names[activity.name] = process.text(times->name);
  }
}

}  // namespace

void add_device_times(std::span<const EndedCommand> commands, const trace::Process& process,
                      Timeline& timeline) {
  std::map<std::uint8_t, Stretch> by_device;
  for (const EndedCommand& command : commands) {
    const trace::CommandTimes& times = *command.times;
    Work& work = timeline.work[command.work];
    if (times.start == 0 || times.end < times.start) {
      // A failed command took no GPU time. A map or a migration may also have had nothing to do.
      work.has_gpu_times = times.status < 0 || !work.computes;
      continue;
    }
    const Nanos least = offset_between(times.queued, work.submitted);
    const Nanos greatest = offset_between(times.queued, work.returned());
    Stretch& stretch = by_device[times.device];
    if (least > stretch.greatest_offset || greatest < stretch.least_offset) {
      add_activities(std::exchange(stretch, {}), process, timeline);
    }
    stretch.least_offset = std::max(stretch.least_offset, least);
    stretch.greatest_offset = std::min(stretch.greatest_offset, greatest);
    stretch.commands.push_back(command);
  }
  for (const auto& [device, stretch] : by_device) add_activities(stretch, process, timeline);
}

}  // namespace gputrace
