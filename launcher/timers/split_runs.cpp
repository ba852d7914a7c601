#include "launcher/timers/split_runs.h"

#include <algorithm>
#include <map>

#include "launcher/timers/intervals.h"
#include "launcher/timers/set_up.h"

namespace gputrace {
namespace {

class Splitter {
 public:
  explicit Splitter(const Timeline& timeline) : timeline_(timeline) {
    std::vector<Interval> migration;
    for (const Chore& chore : timeline.chores) {
      if (chore.kind == trace::Chore::migration) migration.push_back({chore.begin, chore.end});
    }
    busy_ = activities_that([](const Activity& /*any*/) { return true; });
    if (migration.empty() && std::ranges::all_of(timeline.activities, is_kernel)) return;
    const Intervals kernels = activities_that(is_kernel);
    copies_ = busy_.without(kernels);
    migration_ = Intervals(std::move(migration));
    migration_ = migration_.without(migration_.without(kernels));
  }

  Split split(const Run& run) {
    const Interval window = window_of(run);
    const auto ms_of = [&](const Intervals& intervals) { return to_ms(intervals.within(window)); };
    Split split;
    // The GPU may have been busy for longer than this run's own work kept it.
    const double busy = ms_of(busy_);
    const double own = busy > 0 ? std::min(1.0, run.truth.busy_ms.value_or(0) / busy) : 0;
    split[Part::migration] = own * ms_of(migration_);
    split[Part::kernels] = own * std::max(0.0, busy - ms_of(copies_) - ms_of(migration_));
    split[Part::copies] = own * ms_of(copies_);
    split[Part::other_gpu_work] = (1 - own) * busy;

    const Host& host = host_of(run.thread);
    for (const auto& [part, intervals] : host.parts) split[part] = ms_of(intervals);
    split.presumed_jit = ms_of(host.presumed_jit);
    split[Part::jit] += split.presumed_jit;
    split[Part::host] = std::max(0.0, to_ms(window.end - window.begin) - split.total());
    return split;
  }

 private:
  /// What one thread was doing while the GPU was idle. None of it overlaps.
  struct Host {
    std::map<Part, Intervals> parts;
    Intervals presumed_jit;
  };

  static bool is_kernel(const Activity& activity) {
    return activity.kind == trace::ActivityKind::kernel;
  }

  [[nodiscard]] Intervals activities_that(bool (*count)(const Activity&)) const {
    std::vector<Interval> pieces;
    pieces.reserve(timeline_.activities.size());
    for (const Activity& activity : timeline_.activities) {
      if (count(activity)) pieces.push_back({activity.start, activity.end});
    }
    return Intervals(std::move(pieces));
  }

  /// A framework's threads work on behalf of the user's.
  bool is_for(std::uint32_t thread, std::uint32_t other, const Stack* stack) {
    if (other == thread || other == 0) return true;
    if (stack == nullptr) return helpers_[other];
    const auto [helper, is_new] = helpers_.try_emplace(other);
    if (is_new) helper->second = !stack->site().is_user_code;
    return helper->second;
  }

  const Host& host_of(std::uint32_t thread) {
    const auto [entry, is_new] = hosts_.try_emplace(thread);
    Host& host = entry->second;
    if (!is_new) return host;

    std::map<Part, std::vector<Interval>> spans;
    spans[Part::launch_calls].reserve(timeline_.work.size());
    for (const Work& work : timeline_.work) {
      if (is_for(thread, work.thread, work.stack))
        spans[work.computes ? Part::launch_calls : Part::copy_calls].push_back(
            {work.submitted, work.returned});
    }
    std::vector<const Chore*> chores;
    for (const Chore& chore : timeline_.chores) {
      if (chore.kind == trace::Chore::migration || !is_for(thread, chore.thread, chore.stack))
        continue;
      spans[part_of(chore.kind)].push_back({chore.begin, chore.end});
      if (chore.stack != nullptr) chores.push_back(&chore);
    }
    if (const auto life = timeline_.threads.find(thread); life != timeline_.threads.end()) {
      for (const Wait& wait : life->second.waits)
        spans[Part::waits].push_back({wait.begin, wait.end});
    }
    for (auto& [part, pieces] : spans) host.parts.emplace(part, std::move(pieces));
    SetUp set_up = find_set_up(chores, host.parts[Part::launch_calls]);
    host.parts.emplace(Part::library_set_up, std::move(set_up.libraries));
    host.presumed_jit = Intervals(std::move(set_up.presumed_jit));

    const auto cut = [&](Intervals& own, const auto last_earlier) {
      own.remove(busy_);
      for (auto earlier = host.parts.begin(); earlier != last_earlier; ++earlier)
        own.remove(earlier->second);
    };
    for (auto part = host.parts.begin(); part != host.parts.end(); ++part) cut(part->second, part);
    cut(host.presumed_jit, host.parts.end());
    return host;
  }

  const Timeline& timeline_;
  Intervals busy_;
  /// Where no kernel runs beside them.
  Intervals copies_;
  Intervals migration_;
  std::map<std::uint32_t, Host> hosts_;
  std::unordered_map<std::uint32_t, bool> helpers_;
};

}  // namespace

Part part_of(trace::Chore chore) {
  switch (chore) {
    case trace::Chore::context:
      return Part::context;
    case trace::Chore::module:
      return Part::module_loading;
    case trace::Chore::jit:
      return Part::jit;
    case trace::Chore::allocation:
      return Part::allocation;
    case trace::Chore::migration:
      return Part::migration;
    case trace::Chore::stall:
      return Part::gputrace;
    case trace::Chore::none:
      break;
  }
  return Part::host;
}

Interval window_of(const Run& run) {
  if (run.host) return {run.start_time, run.stop_time};
  if (run.reported_ms.value_or(-1) < 0)
    return {run.start_time, std::max(run.start_time, run.reading->time)};
  const auto length = static_cast<Nanos>(run.reported_ms.value_or(0) * 1e6);
  const Nanos end = run.truth.missed.all > 0
                        ? run.start_time + length
                        : std::max({run.stop_time, run.truth.last_end, run.start_time + length});
  return {end - length, end};
}

void split_runs(const Timeline& timeline, std::vector<Run>& runs) {
  if (runs.empty()) return;
  Splitter splitter(timeline);
  for (Run& run : runs) {
    if (run.reported_ms.value_or(-1) >= 0 && run.truth.busy_ms) run.split = splitter.split(run);
  }
}

std::optional<Split> mean_split(std::span<const Run* const> runs) {
  const auto count = static_cast<double>(
      std::ranges::count_if(runs, [](const Run* run) { return run->split.has_value(); }));
  if (count == 0) return std::nullopt;
  Split mean;
  for (const Run* run : runs) {
    if (!run->split) continue;
    for (const PartName& name : all_parts) mean[name.part] += (*run->split)[name.part] / count;
    mean.presumed_jit += run->split->presumed_jit / count;
  }
  return mean;
}

}  // namespace gputrace
