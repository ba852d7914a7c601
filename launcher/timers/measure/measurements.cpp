#include "launcher/timers/measure/measurements.h"

#include <algorithm>
#include <utility>

#include "launcher/timeline/failures.h"
#include "launcher/timers/measure/compilation.h"
#include "launcher/timers/measure/escapes.h"
#include "launcher/timers/measure/ground_truth.h"
#include "launcher/timers/measure/host_error.h"
#include "launcher/timers/measure/other_processes.h"
#include "launcher/timers/measure/split_runs.h"

namespace gputrace {
namespace {

/// Sets `failure`, and clears `is_verifiable` where a launch may have left no trace.
void assign_failures(const Timeline& timeline, std::vector<MeasuredRun>& runs) {
  const auto& failures = timeline.failures;
  const auto silencer = std::ranges::find_if(failures, silences_launches);
  const auto after = [&](Nanos time) {
    return std::ranges::upper_bound(failures, time, {}, &Failure::time);
  };
  for (MeasuredRun& run : runs) {
    const auto last = after(run.stop_time);
    const auto inside = std::find_if(
        after(std::min(run.start_time, run.stop_time)), last, [&](const Failure& failure) {
          return failure.thread == run.thread && spoils_timers(failure);
        });
    if (inside != last) {
      run.failure = &*inside;
    } else if (run.reading != nullptr && run.reading->fault != nullptr &&
               (run.reading->status != 0 || run.reading->api == Api::opencl)) {
      run.failure = run.reading->fault;
    } else if (silencer != failures.end() && silencer->time < run.start_time && run.range) {
      if (run.truth.work.all == 0) run.failure = &*silencer;
      run.is_verifiable = false;
    }
  }
}

void measure_process(const Discovery& process, std::span<const Candidate* const> timers,
                     const RowNames& rows, Measurements& found) {
  std::vector<MeasuredRun>& runs = found.runs.emplace_back();
  std::size_t count = 0;
  for (const Candidate* timer : timers) count += timer->size();
  runs.reserve(count);
  const HostFacts host{.latency = latency_of(process.timeline, process.thread_work)};
  std::vector<std::span<MeasuredRun>> by_timer;
  for (const Candidate* timer : timers) {
    for (const Run& run : timer->runs()) {
      MeasuredRun& measured = runs.emplace_back(MeasuredRun{run});
      if (run.reading == nullptr) measured.host = host;
      measured.is_verifiable = run.is_whole;
    }
    found.runs_of[timer] = by_timer.emplace_back(std::span(runs).last(timer->size()));
    const auto names = rows.find(timer);
    for (std::size_t i = 0; names != rows.end() && i < names->second.size(); ++i)
      by_timer.back()[i].row = names->second[i];
  }
  measure_runs(process.timeline, process.sums, process.thread_work, runs);
  for (const std::span<MeasuredRun> own : by_timer) find_host_errors(own, process.thread_work);
  assign_failures(process.timeline, runs);
  find_escapes(runs, process.thread_work);
  split_runs(process.timeline, runs);
  find_preemption(process.timeline, runs);
  if (!runs.empty()) {
    const CompilationFinder compilations(process.timeline, process.sums);
    for (const std::span<MeasuredRun> own : by_timer) compilations.find(own);
  }
  measure_ranges(process.timeline, process.sums, found.ranges);
}

}  // namespace

Measurements measure(const std::deque<Discovery>& processes,
                     std::span<const Candidate* const> timers, const RowNames& rows) {
  std::unordered_map<const Discovery*, std::vector<const Candidate*>> by_process;
  for (const Candidate* timer : timers) by_process[timer->process].push_back(timer);
  Measurements found;
  std::vector<MeasuredRun*> all;
  for (const Discovery& process : processes) {
    measure_process(process, by_process[&process], rows, found);
    for (MeasuredRun& run : found.runs.back()) all.push_back(&run);
  }
  found.timers = group_runs(std::move(all));
  name_timers(found.timers);
  for (const Discovery& process : processes) {
    for (const Candidate& share : process.candidates) {
      if (!found.runs_of.contains(share.parent)) continue;
      std::vector<MeasuredRun>& runs = found.runs.emplace_back();
      for (const std::uint32_t position : share.positions)
        runs.push_back(found.runs_of.at(share.parent)[position]);
      found.runs_of[&share] = runs;
    }
  }
  return found;
}

}  // namespace gputrace
