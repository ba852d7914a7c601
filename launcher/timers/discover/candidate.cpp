#include "launcher/timers/discover/candidate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <span>
#include <tuple>

#include "launcher/timers/discover/clock_pairs.h"
#include "launcher/timers/discover/event_runs.h"
#include "launcher/timers/discover/library_timers.h"
#include "launcher/timers/discover/thread_lanes.h"

namespace gputrace {
namespace {

using Source = Candidate::Source;

/// Groups the runs by their two stacks.
void add_event_candidates(Discovery& found) {
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>, Candidate*> known;
  ThreadLanes lanes;
  for (const Run& run : find_event_runs(found.timeline)) {
    const GpuThread& thread = found.timeline.threads.at(run.thread);
    const std::uint32_t lane =
        lanes.lane_of(run.thread, run.stop_stack, thread.first_call, thread.last_call);
    Candidate*& candidate = known[{run.start_stack->key(), run.stop_stack->key(), lane}];
    if (candidate == nullptr) {
      candidate = &found.candidates.emplace_back(Candidate{
          .process = &found,
          .source = run.reading->api == Api::opencl ? Source::device_clock : Source::cuda_events});
    }
    const double milliseconds = run.reading->milliseconds;
    candidate->samples.push_back(
        {std::isfinite(milliseconds) ? milliseconds : 0, run.range.value_or(WorkRange{})});
    candidate->event_runs.push_back(run);
    if (!run.reported_ms) candidate->has_failed_reads = true;
  }
  for (Candidate& events : found.candidates) {
    classify_events(events);
    add_harnesses(*events.stop_stack(), found.harnesses);
  }
}

/// Adds other differences between OpenCL timestamps that the program read, and so may print.
void add_untimed_candidates(Discovery& found) {
  for (const auto& [timestamps, intervals] : found.timeline.untimed_intervals) {
    Candidate& candidate = found.candidates.emplace_back(Candidate{
        .process = &found, .shape = Candidate::Shape::user_reads, .source = Source::device_clock});
    for (const double milliseconds : intervals) candidate.samples.push_back({milliseconds});
  }
}

/// The positions of the samples that do each kind of work. Empty if there are too many kinds.
std::set<std::vector<std::uint32_t>> shares_of(const Candidate& whole, bool with_size) {
  constexpr std::size_t most_shares = 16;
  std::map<Candidate::WorkKey, std::vector<std::uint32_t>> by_key;
  for (std::uint32_t i = 0; i < whole.size(); ++i) {
    by_key[whole.work_key(i, with_size)].push_back(i);
    if (by_key.size() > most_shares) return {};
  }
  const auto shares = std::views::values(by_key);
  return {shares.begin(), shares.end()};
}

/// Adds a candidate for each kernel of `for (round...) for (kernel...) time(kernel)`.
void add_shares(Discovery& found, const Candidate& whole) {
  constexpr std::uint32_t most_samples = 20'000;
  if (whole.shape != Candidate::Shape::gpu_timer || whole.size() > most_samples) return;
  std::set<std::vector<std::uint32_t>> shares = shares_of(whole, false);
  shares.merge(shares_of(whole, true));
  for (const std::vector<std::uint32_t>& positions : shares) {
    if (positions.back() - positions.front() < positions.size()) continue;
    Candidate& share =
        found.candidates.emplace_back(Candidate{.process = &found,
                                                .source = whole.source,
                                                .has_failed_reads = whole.has_failed_reads,
                                                .parent = &whole,
                                                .positions = positions});
    for (const std::uint32_t position : positions) share.samples.push_back(whole.samples[position]);
  }
}

}  // namespace

Candidate::WorkKey Candidate::work_key(std::uint32_t sample, bool with_size) const {
  const WorkRange range = samples[sample].work;
  if (range.size() == 0) return {};
  const Work& last = process->timeline.work[range.last - 1];
  const auto activities = process->timeline.activities_of(last);
  const Activity activity = activities.empty() ? Activity{} : activities.front();
  return {range.size(), last.stack, activity.name, with_size ? activity.size : 0};
}

Nanos Candidate::time_of(std::uint32_t sample) const {
  if (parent != nullptr) return parent->time_of(positions[sample]);
  if (!reads.empty()) return reads[sample].second->time;
  return event_runs.empty() ? 0 : event_runs[sample].reading->time;
}

bool Candidate::involves_gpu(std::uint32_t first, std::uint32_t last) const {
  if (parent != nullptr) return parent->involves_gpu(positions[first], positions[first] + 1);
  if (reads.empty()) return !event_runs.empty();
  return std::ranges::any_of(std::span(reads).subspan(first, last - first), [&](const auto& pair) {
    return process->thread_work.holds_between(*pair.first, *pair.second);
  });
}

const Stack* Candidate::stop_stack() const {
  if (stop != nullptr) return stop->stack;
  return event_runs.empty() ? nullptr : event_runs.front().stop_stack;
}

std::vector<Run> Candidate::runs() const {
  std::vector<Run> all = event_runs;
  all.reserve(reads.size());
  for (std::size_t i = 0; i < reads.size(); ++i) {
    const auto [first, last] = reads[i];
    const bool lacks_calls = process->timeline.lacks_calls_between(first->time, last->time);
    all.push_back({.timeline = &process->timeline,
                   .start_stack = start->stack,
                   .stop_stack = stop->stack,
                   .start_time = first->time,
                   .stop_time = last->time,
                   .thread = first->thread,
                   .stop_thread = last->thread,
                   .range = samples[i].work,
                   .reported_ms = samples[i].milliseconds,
                   .counts_cpu_time = (last->flags & trace::clock_flag::cpu_time) != 0,
                   .is_a_harness_loop = is_a_harness_loop(),
                   .lacks_calls = lacks_calls,
                   .is_whole = !lacks_calls});
  }
  return all;
}

Discovery::Discovery(const Timeline& own) : timeline(own), sums(own), thread_work(own) {
  add_event_candidates(*this);
  add_untimed_candidates(*this);
  add_clock_candidates(*this);
  for (const std::size_t i : std::views::iota(std::size_t{0}, candidates.size()))
    add_shares(*this, candidates[i]);
}

std::set<const Harness*> harnesses_of(const std::deque<Discovery>& processes) {
  std::set<const Harness*> all;
  for (const Discovery& process : processes)
    all.insert(process.harnesses.begin(), process.harnesses.end());
  return all;
}

}  // namespace gputrace
