#include "launcher/timers/discover/event_runs.h"

#include <map>
#include <set>

namespace gputrace {
namespace {

using MarkPair = std::pair<const Mark*, const Mark*>;

MarkPair marks_of(const Reading& reading) { return {reading.start.mark, reading.stop.mark}; }

Run run_of(const Timeline& timeline, const Reading& reading) {
  auto [first, last] = marks_of(reading);
  if (first != nullptr && last != nullptr &&
      std::pair(last->placed, last->next_work) < std::pair(first->placed, first->next_work)) {
    std::swap(first, last);
  }
  Run run{.timeline = &timeline,
          .start_stack = first != nullptr ? first->stack : reading.stack,
          .stop_stack = reading.stack,
          .start_time = first != nullptr ? first->placed : reading.time,
          .stop_time = last != nullptr ? last->placed : reading.time,
          .thread = last != nullptr ? last->thread : reading.thread,
          .reading = &reading};
  run.stop_thread = run.thread;
  if (reading.result == Reading::Result::ok) run.reported_ms = reading.milliseconds;
  if (reading.start.is_recorded() && reading.stop.is_recorded()) run.last_mark = last;
  const bool is_inexact =
      (first != nullptr && first->is_inexact) || (last != nullptr && last->is_inexact);
  if (first != nullptr && !is_inexact) {
    run.range = WorkRange{first->next_work, last != nullptr ? last->next_work : reading.next_work};
  }
  run.lacks_calls = timeline.lacks_calls_between(run.start_time, reading.time);
  run.is_whole = reading.result == Reading::Result::ok && run.last_mark != nullptr && !is_inexact &&
                 !run.lacks_calls;
  return run;
}

}  // namespace

std::vector<Run> find_event_runs(const Timeline& timeline) {
  struct Attempts {
    int not_ready = 0;
    bool succeeded = false;
  };
  std::map<MarkPair, Attempts> attempts;
  for (const Reading& reading : timeline.readings) {
    if (reading.result == Reading::Result::not_ready) {
      ++attempts[marks_of(reading)].not_ready;
    } else if (const auto found = attempts.find(marks_of(reading)); found != attempts.end()) {
      found->second.succeeded = true;
    }
  }

  std::vector<Run> runs;
  runs.reserve(timeline.readings.size());
  std::set<std::pair<MarkPair, const Stack*>> failed;
  for (const Reading& reading : timeline.readings) {
    const auto tried = attempts.find(marks_of(reading));
    const bool was_retried =
        tried != attempts.end() && (tried->second.succeeded || tried->second.not_ready > 1);
    if (reading.result == Reading::Result::not_ready &&
        (tried->second.succeeded || !failed.emplace(marks_of(reading), reading.stack).second)) {
      continue;
    }
    runs.push_back(run_of(timeline, reading));
    runs.back().was_retried = was_retried;
  }
  return runs;
}

}  // namespace gputrace
