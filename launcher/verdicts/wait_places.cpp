#include "launcher/verdicts/wait_places.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "launcher/rules/words.h"
#include "launcher/verdicts/findings.h"
#include "trace/plan.h"

namespace gputrace {
namespace {

using Call = WaitPlace::Call;

/// The exact stack of this clock read. A run's own stacks represent all stacks through the same
/// lines.
const Stack& clock_read_at(const Timeline& timeline, Nanos time, std::uint32_t thread) {
  auto read = std::ranges::lower_bound(timeline.clock_reads, time, {}, &ClockRead::time);
  while (read->thread != thread) ++read;
  return *read->stack;
}

/// Whether a wait that names no device may miss the work.
bool spans_devices(const Timeline& timeline, const Location& line) {
  // A script can put a tensor on another device without making that the current one.
  return timeline.devices.size() > 1 ||
         (line.is_python && timeline.job_size == 1 && !timeline.devices.empty() &&
          !timeline.devices.contains(0));
}

/// The last work still running at the run's start, unless the timer's previous run submitted it. It
/// does not delay a timer without a wait, but would once the wait is added.
const Work* left_running_before(const Run& run, const Run* previous) {
  if (!run.range || run.range->first == 0) return nullptr;
  if (previous != nullptr && previous->timeline == run.timeline && previous->range &&
      previous->range->last >= run.range->first)
    return nullptr;
  const Work& work = run.timeline->work[run.range->first - 1];
  const bool may_run = work.computes || run.timeline->end_of(work).value_or(0) > run.start_time;
  return may_run && run.timeline->completed_at(work) > run.start_time ? &work : nullptr;
}

class PlaceList {
 public:
  PlaceList(const Timer& timer, std::vector<WaitPlace>& places) : timer_(timer), places_(places) {}

  void add_clock_read(Call call, const Run& run, const Work& work) {
    const Stack& read = call == Call::start
                            ? clock_read_at(*run.timeline, run.start_time, run.thread)
                            : clock_read_at(*run.timeline, run.stop_time, run.stop_thread);
    const auto [place, is_new] = place_for(call, read, work.stack, run, run.timeline->end_of(work));
    if (!is_new) return;
    place.work.assign(work.stack->frames().begin(), work.stack->frames().end());
    // Work from a framework's thread has no user frames, so use the last work that has some.
    const Location* line = line_of(run, work);
    const WorkRange range = call == Call::stop ? run.range.value_or(WorkRange{}) : WorkRange{};
    for (WorkIndex i = range.last; line == nullptr && i > range.first; --i)
      line = line_of(run, run.timeline->work[i - 1]);
    if (line != nullptr) place.timed_call = *line;
    place.framework = words_for(work).framework;
    if (work.api == Api::opencl) {
      place.spans_devices = std::ranges::any_of(run.timeline->work, [&](const Work& other) {
        return other.point.queue != work.point.queue;
      });
    }
  }

  void add_event_read(const MeasuredRun& run) {
    const Reading& reading = *run.reading;
    const std::optional<Nanos> end =
        run.truth.last_end > 0 ? std::optional(run.truth.last_end) : std::nullopt;
    const auto [place, is_new] = place_for(Call::event_read, *reading.stack, nullptr, run, end);
    if (!is_new) return;
    if (reading.api == Api::opencl) place.fingerprint = trace::Fingerprint::any_timestamp_read;
    place.framework = words_for(reading).framework;
  }

 private:
  /// A lambda on the timer's own line is timed code too.
  [[nodiscard]] const Location* line_of(const Run& run, const Work& work) const {
    const Frames frames = work.stack->frames();
    const auto lambda = std::ranges::find_if(frames, [&](const Location& frame) {
      return *frame.function == "<lambda>" && frame.label() == timer_.stop->label();
    });
    return lambda != frames.end() ? &*lambda : timed_call(timer_, run, work);
  }

  std::pair<WaitPlace&, bool> place_for(Call call, const Stack& read, const Stack* work,
                                        const Run& run, std::optional<Nanos> work_end) {
    const auto [known, is_new] = known_.try_emplace({call, &read, work}, places_.size());
    if (is_new) {
      const Location& line = call == Call::start ? *timer_.start : *timer_.stop;
      const Frames frames = read.frames();
      const auto own = std::ranges::find(frames, line.key(), &Location::key);
      places_.push_back({.call = call,
                         .fingerprint = fingerprint_of(read),
                         .frames = {frames.begin(), own != frames.end() ? std::next(own) : own},
                         .spans_devices = spans_devices(*run.timeline, line),
                         .is_one_line = timer_.start->key() == timer_.stop->key()});
    }
    WaitPlace& place = places_[known->second];
    if (work_end)
      place.longest = std::max(place.longest, std::max(*work_end, run.stop_time) - run.start_time);
    return {place, is_new};
  }

  const Timer& timer_;
  std::vector<WaitPlace>& places_;
  std::map<std::tuple<Call, const Stack*, const Stack*>, std::size_t> known_;
};

}  // namespace

void add_wait_places(const Timer& timer, const Runs& runs, Finding& finding) {
  if (!is_cured_by_a_wait(finding.rule)) return;
  PlaceList places(timer, finding.waits);
  const MeasuredRun* previous = nullptr;
  for (const MeasuredRun* run : runs) {
    if (!run->host) {
      places.add_event_read(*run);
    } else if (finding.rule == "host-timer-inherits-work") {
      places.add_clock_read(Call::start, *run, *run->host->last_inherited);
    } else {
      places.add_clock_read(Call::stop, *run, run->last_unwaited());
      if (const Work* const earlier = left_running_before(*run, previous))
        places.add_clock_read(Call::start, *run, *earlier);
    }
    previous = run;
  }
}

std::optional<Finding> finding_for_missing_wait(const Timer& timer, const Sources& sources) {
  std::optional<Finding> finding;
  std::optional<PlaceList> places;
  for (const MeasuredRun* run : timer.runs) {
    if (!run->host || !run->range || run->range->size() == 0) continue;
    const Work& work = run->timeline->work[run->range->last - 1];
    if (run->timeline->completed_at(work) <= run->stop_time) continue;
    if (!finding || !places) {
      finding = finding_at(
          "host-timer-no-sync", Severity::error,
          {"host timer does not wait for the GPU",
           fmt::format(
               "Nothing waits for the work submitted from {}. It happened to end in time in "
               "the traced run, and did not when the program ran alone.",
               refer_to(work, *timer.stop)),
           fmt::format("call {} at the end of the timed code", words_for(work).wait_for_all)},
          *timer.start, *timer.stop, sources);
      places.emplace(timer, finding->waits);
    }
    places->add_clock_read(Call::stop, *run, work);
    ++finding->count;
    finding->timer_runs = timer.runs.size();
  }
  return finding;
}

std::set<std::uint64_t> starts_of(const Timer& timer) {
  std::set<const Stack*> stacks;
  for (const MeasuredRun* run : timer.runs) {
    stacks.insert(run->host ? &clock_read_at(*run->timeline, run->start_time, run->thread)
                            : run->start_stack);
  }
  std::set<std::uint64_t> fingerprints;
  for (const Stack* stack : stacks) fingerprints.insert(fingerprint_of(*stack));
  return fingerprints;
}

Passages::Passages(std::span<const Timeline* const> timelines,
                   const std::set<std::uint64_t>& fingerprints) {
  std::unordered_map<const Stack*, bool> is_listed;
  for (const Timeline* timeline : timelines) {
    std::vector<Nanos>& times = times_[timeline];
    const auto note = [&](const Stack* stack, Nanos time) {
      const auto [known, is_new] = is_listed.try_emplace(stack);
      if (is_new) known->second = stack != nullptr && fingerprints.contains(fingerprint_of(*stack));
      if (known->second) times.push_back(time);
    };
    for (const ClockRead& read : timeline->clock_reads) note(read.stack, read.time);
    for (const Mark& mark : timeline->marks) note(mark.stack, mark.placed);
    for (const Reading& reading : timeline->readings) {
      note(reading.stack, reading.time);
      if (reading.api == Api::opencl &&
          fingerprints.contains(trace::Fingerprint::any_timestamp_read))
        times.push_back(reading.time);
    }
    std::ranges::sort(times);
  }
}

bool Passages::fall_within(const Timer& timer) const {
  return std::ranges::any_of(timer.runs, [&](const MeasuredRun* run) {
    const std::vector<Nanos>& times = times_.at(run->timeline);
    const auto next = std::ranges::upper_bound(times, run->start_time);
    return next != times.end() && *next <= run->stop_time;
  });
}

}  // namespace gputrace
