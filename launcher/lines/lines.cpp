#include "launcher/lines/lines.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "launcher/lines/backward.h"
#include "launcher/lines/wait_causes.h"

namespace gputrace {
namespace {

/// One hidden wait of the program's is often a copy and then a wait for it.
struct WaitTally {
  std::size_t copies = 0;
  std::size_t waits = 0;
  Nanos blocked = 0;
  bool is_from_pageable = false;
};

struct LineTally {
  LineUse use;
  std::map<WaitCause, WaitTally> hidden;
};

class LineCounter {
 public:
  LineCounter(const Timeline& timeline, const Sources& sources)
      : timeline_(timeline), sources_(sources), backward_(timeline, sources) {}

  void add(const Work& work) {
    LineTally& line = line_of(*work.stack, work.thread, work.submitted);
    LineUse& use = line.use;
    use.launches += work.computes ? 1 : 0;
    use.lacks_gpu_times = use.lacks_gpu_times || !work.has_gpu_times;
    use.is_estimated = use.is_estimated || work.is_unsampled;
    bool is_pageable = false;
    for (const Activity& activity : timeline_.activities_of(work)) {
      use.gpu_time += activity.end - activity.start;
      if (activity.kind == trace::ActivityKind::copy) use.bytes_copied += activity.size;
      is_pageable = is_pageable || activity.is_pageable;
    }
    // Such a call orders nothing, but it returns only when the driver has copied the memory.
    if (is_pageable && !work.computes && !work.is_staged &&
        timeline_.completed_at(work) > work.returned())
      add_wait(line, *work.stack, Blocking::pageable_upload, work.returned() - work.submitted);
  }

  void add(const trace::ThreadCall& call, const Stack& stack) {
    if (const std::optional<Blocking> how = blocking_of(call))
      add_wait(line_of(stack, call.tid, call.begin), stack, *how, call.end - call.begin);
  }

  std::vector<LineUse> finish() {
    std::vector<LineUse> lines;
    for (auto& [use, hidden] : std::views::values(lines_)) {
      for (const auto& [cause, tally] : hidden) {
        const bool adds_pageable = tally.is_from_pageable && !cause.name.ends_with("memory");
        use.hidden_waits.push_back({cause.name + (adds_pageable ? " (pageable)" : ""), cause.within,
                                    std::max(tally.copies, tally.waits), tally.blocked});
      }
      lines.push_back(std::move(use));
    }
    return lines;
  }

 private:
  [[nodiscard]] const Location& place_of(const Stack& stack, std::uint32_t thread,
                                         Nanos time) const {
    static const Location elsewhere{.function = "outside your code"};
    if (stack.site().is_user_code()) return stack.site();
    const Location* const caller = backward_.caller_at(thread, time);
    return caller != nullptr ? *caller : elsewhere;
  }

  LineTally& line_of(const Stack& stack, std::uint32_t thread, Nanos time) {
    const Location& location = place_of(stack, thread, time);
    LineTally*& line = by_location_[&location];
    if (line != nullptr) return *line;
    line = &lines_[location.key()];
    line->use.location = location;
    if (const auto text = sources_.excerpt_of(location, location); !text.empty())
      line->use.source = text.back();
    return *line;
  }

  void add_wait(LineTally& line, const Stack& stack, Blocking how, Nanos length) {
    line.use.blocked += length;
    const auto [known, is_new] = causes_.try_emplace({&stack, how});
    if (is_new) known->second = cause_of_wait(stack, how);
    if (known->second.name.empty()) return;
    WaitTally& tally = line.hidden[known->second];
    ++(how == Blocking::wait ? tally.waits : tally.copies);
    tally.blocked += length;
    tally.is_from_pageable = tally.is_from_pageable || how == Blocking::pageable_upload;
  }

  const Timeline& timeline_;
  const Sources& sources_;
  BackwardPasses backward_;
  std::map<std::string, LineTally> lines_;
  std::unordered_map<const Location*, LineTally*> by_location_;
  std::map<std::pair<const Stack*, Blocking>, WaitCause> causes_;
};

void add_line_to(LineUse& sum, const LineUse& line) {
  sum.gpu_time += line.gpu_time;
  sum.lacks_gpu_times = sum.lacks_gpu_times || line.lacks_gpu_times;
  sum.is_estimated = sum.is_estimated || line.is_estimated;
  sum.launches += line.launches;
  sum.bytes_copied += line.bytes_copied;
  sum.blocked += line.blocked;
  for (const HiddenWait& wait : line.hidden_waits) {
    const auto same = std::ranges::find_if(sum.hidden_waits, [&](const HiddenWait& other) {
      return other.cause == wait.cause && other.within == wait.within;
    });
    if (same == sum.hidden_waits.end()) {
      sum.hidden_waits.push_back(wait);
    } else {
      same->count += wait.count;
      same->blocked += wait.blocked;
    }
  }
}

}  // namespace

std::vector<LineUse> lines_of(const RecordedProcess& process, const Timeline& timeline,
                              const Sources& sources) {
  LineCounter counter(timeline, sources);
  for (const Work& work : timeline.work) counter.add(work);
  process.records.calls.for_each([&](const trace::ThreadCall& call) {
    if (call.begin < process.recorded_until) counter.add(call, *process.stacks.at(call.stack));
  });
  return counter.finish();
}

std::vector<LineUse> merge_lines(std::vector<LineUse> lines) {
  // Rows without a source line come last.
  std::map<std::tuple<bool, std::string, int, std::string>, LineUse> by_place;
  for (LineUse& line : lines) {
    const auto key = std::tuple(line.location.file.empty(), *line.location.file, line.location.line,
                                line.location.key());
    if (const auto known = by_place.find(key); known != by_place.end()) {
      add_line_to(known->second, line);
    } else {
      by_place[key] = std::move(line);
    }
  }
  lines.clear();
  for (LineUse& line : std::views::values(by_place)) {
    std::ranges::stable_sort(line.hidden_waits, std::greater(), &HiddenWait::blocked);
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace gputrace
