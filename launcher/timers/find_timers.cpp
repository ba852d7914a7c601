#include "launcher/timers/find_timers.h"

#include "launcher/timers/event_runs.h"
#include "launcher/timers/failures.h"
#include "launcher/timers/ground_truth.h"
#include "launcher/timers/host_error.h"
#include "launcher/timers/host_runs.h"
#include "launcher/timers/split_runs.h"

namespace gputrace {

FoundTimers::Process::Process(const Timeline& own)
    : timeline(own),
      sums(own),
      involvement(own),
      runs(find_event_runs(own)),
      events(find_event_candidates(runs, sums)),
      untimed(find_untimed_candidates(own)) {
  find_clock_pairs(timeline, sums, involvement, clocks);
}

FoundTimers::FoundTimers(std::span<const Timeline* const> timelines, const Output& output) {
  for (const Timeline* timeline : timelines) processes_.emplace_back(*timeline);
  match(output);

  const std::string* const printed_zero = find_printed_zero(output);
  std::vector<Run> all;
  for (auto& [timeline, sums, involvement, runs, events, untimed, clocks] : processes_) {
    for (const EventCandidate& event : events) attach_matches(event.candidate, event.runs);
    for (Run& run : runs) {
      if (!run.reported_ms) run.printed_line = printed_zero;
    }
    const std::vector<Run> host_runs = find_host_runs(timeline, clocks, output, involvement);
    runs.insert(runs.end(), host_runs.begin(), host_runs.end());
    measure_runs(timeline, sums, involvement, runs);
    find_host_errors(runs, involvement);
    assign_failures(timeline, runs);
    split_runs(timeline, runs);
    measure_ranges(timeline, sums, ranges);
    all.insert(all.end(), runs.begin(), runs.end());
  }
  timers = group_runs(std::move(all));
  name_timers(timers);
}

void FoundTimers::match(const Output& output) {
  std::vector<Candidate*> candidates;
  double unmeasured_ms = 0;
  for (Process& process : processes_) {
    for (EventCandidate& event : process.events) candidates.push_back(&event.candidate);
    for (Candidate& candidate : process.untimed) candidates.push_back(&candidate);
    for (ClockPair& pair : process.clocks.pairs) candidates.push_back(&pair.candidate);
    unmeasured_ms = std::max(unmeasured_ms, process.clocks.unmeasured_ms);
  }
  strays = match_output(output, candidates, unmeasured_ms);
}

}  // namespace gputrace
