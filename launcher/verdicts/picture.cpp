#include "launcher/verdicts/picture.h"

#include <fmt/format.h>

#include "launcher/timers/measure/split_runs.h"

namespace gputrace {
namespace {

/// Activities that no call was found for are drawn in a queue of their own.
constexpr std::uint32_t unknown_queue = std::numeric_limits<std::uint32_t>::max();

class Painter {
 public:
  void paint(const Timeline& timeline) {
    process_ = timeline.process;
    paint_work(timeline);
    for (const auto& [thread, life] : timeline.threads) {
      for (const Wait& wait : life.waits)
        add(SliceKind::wait, wait.begin, wait.end, thread, name("wait"));
    }
    for (const Overhead& overhead : timeline.overheads) {
      add(SliceKind::overhead, overhead.begin, overhead.end,
          overhead.thread != 0 ? overhead.thread : timeline.main_thread,
          name(std::string(words_for(part_of(overhead.kind)))));
    }
    for (const Range& range : timeline.ranges) {
      if (range.end != never)
        add(SliceKind::range, range.begin, range.end, range.thread, name(*range.name));
    }
  }

  Picture picture;

 private:
  void paint_work(const Timeline& timeline) {
    std::map<std::pair<trace::Id, bool>, std::uint32_t> activity_names;
    std::vector<bool> is_drawn(timeline.activities.size());
    const auto add_activity = [&](const Activity& activity, std::uint32_t queue,
                                  std::uint32_t work) {
      const auto [known, is_new] =
          activity_names.try_emplace({activity.name, activity.is_estimated});
      if (is_new)
        known->second = name(timeline.activity_names.at(activity.name) +
                             (activity.is_estimated ? " (estimated)" : ""));
      add(activity.kind == trace::ActivityKind::kernel ? SliceKind::kernel : SliceKind::copy,
          activity.start, activity.end, queue, known->second, work);
      is_drawn[static_cast<std::size_t>(&activity - timeline.activities.data())] = true;
    };

    std::uint32_t number = 0;
    for (const Work& work : timeline.work) {
      const auto [call, is_new] = calls_.try_emplace(work.stack);
      if (is_new)
        call->second = name(fmt::format("{} at {}", work.computes ? "launch" : "transfer",
                                        work.stack->site().label()));
      add(SliceKind::submission, work.submitted, work.returned(), work.thread, call->second,
          ++number);
      for (const Activity& activity : timeline.activities_of(work))
        add_activity(activity, work.point.queue, number);
    }
    for (std::size_t i = 0; i < is_drawn.size(); ++i) {
      if (!is_drawn[i]) add_activity(timeline.activities[i], unknown_queue, 0);
    }
  }

  std::uint32_t name(const std::string& text) {
    const auto [entry, is_new] = names_.try_emplace(text, picture.names.size());
    if (is_new) picture.names.push_back(text);
    return entry->second;
  }

  void add(SliceKind kind, Nanos begin, Nanos end, std::uint32_t lane, std::uint32_t text,
           std::uint32_t work = 0) {
    picture.slices.push_back({begin, std::max(begin, end), process_, lane, text, work, kind});
  }

  std::uint32_t process_ = 0;
  std::unordered_map<std::string, std::uint32_t> names_;
  std::unordered_map<const Stack*, std::uint32_t> calls_;
};

}  // namespace

Picture draw(std::span<const Timeline* const> timelines) {
  Painter painter;
  for (const Timeline* timeline : timelines) painter.paint(*timeline);
  return std::move(painter.picture);
}

}  // namespace gputrace
