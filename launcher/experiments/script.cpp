#include "launcher/experiments/script.h"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "launcher/timeline/thread_ids.h"
#include "launcher/verdicts/wait_places.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

using trace::ScriptedRead;

/// A read, and when and where the traced run made it.
struct TimedRead : ScriptedRead {
  Nanos time = 0;
  std::uint32_t thread = 0;
};

class Fingerprints {
 public:
  std::uint64_t operator()(const Stack* stack) {
    const auto [known, is_new] = known_.try_emplace(stack);
    if (is_new) known->second = fingerprint_of(*stack);
    return known->second;
  }

 private:
  std::unordered_map<const Stack*, std::uint64_t> known_;
};

/// Marks the reads that stop a run, and those that lie in none.
std::vector<TimedRead> marked_clock_reads(const Timeline& timeline,
                                          std::span<const Candidate* const> timers) {
  std::vector<TimedRead> all(timeline.clock_reads.size());
  std::vector<int> opened(all.size() + 1);
  for (const Candidate* timer : timers) {
    for (const auto& [start, stop] : timer->reads) {
      const auto last = static_cast<std::size_t>(stop - timeline.clock_reads.data());
      ++opened[static_cast<std::size_t>(start - timeline.clock_reads.data()) + 1];
      --opened[last + 1];
      all[last].is_a_stop |=
          timer->shape <= Candidate::Shape::cpu_timer || timer->start == timer->stop;
    }
  }
  std::partial_sum(opened.begin(), opened.end(), opened.begin());
  for (std::size_t i = 0; i < all.size(); ++i) all[i].is_between_timers = opened[i] == 0;
  return all;
}

/// In the order of their new values, which is the order in which threads take their turns.
std::vector<TimedRead> clock_reads_of(const TimerValues& values,
                                      std::span<const Candidate* const> timers,
                                      Fingerprints& place_of) {
  const Timeline& timeline = values.process().timeline;
  const std::vector<TimedRead> marked = marked_clock_reads(timeline, timers);
  std::map<std::pair<std::uint32_t, int>, std::size_t> latest;
  std::map<std::uint32_t, Nanos> due;
  std::vector<std::pair<Nanos, TimedRead>> all;
  for (std::size_t i = 0; i < marked.size(); ++i) {
    if (!values.is_replayed[i]) continue;
    const ClockRead& recorded = timeline.clock_reads[i];
    TimedRead read = marked[i];
    read.place = place_of(recorded.stack);
    read.value = values.clocks[i];
    read.time = recorded.time;
    read.thread = recorded.thread;
    if (const auto [before, is_first] = latest.try_emplace({recorded.thread, recorded.clock}, i);
        !is_first) {
      const std::size_t last = std::exchange(before->second, i);
      read.step = read.value - values.clocks[last];
      read.is_changed = read.step != recorded.value - timeline.clock_reads[last].value;
    }
    Nanos& own = due[recorded.thread];
    own = std::max(own, recorded.time + read.value - recorded.value);
    // Not all reads of a polling loop were recorded, so the replay gives those the real clock.
    if ((recorded.flags & trace::clock_flag::follows_omitted) == 0) all.emplace_back(own, read);
  }
  std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.first; });
  std::vector<TimedRead> in_turn;
  for (auto& [time, read] : all) {
    read.turn = static_cast<std::uint32_t>(in_turn.size());
    read.follows_another_thread = !in_turn.empty() && in_turn.back().thread != read.thread;
    in_turn.push_back(read);
  }
  return in_turn;
}

void add_device_reads(const TimerValues& values, Fingerprints& place_of,
                      std::vector<TimedRead>& all) {
  const Timeline& timeline = values.process().timeline;
  for (std::size_t i = 0; i < timeline.timestamps.size(); ++i) {
    const DeviceTimestamp& recorded = timeline.timestamps[i];
    all.push_back({{.place = place_of(recorded.stack),
                    .value = values.timestamps[i],
                    .is_changed = values.timestamps[i] != recorded.value,
                    .has_failed = recorded.has_failed},
                   recorded.time,
                   recorded.thread});
  }
  for (const Candidate& timer : values.process().candidates) {
    for (const Run& run : timer.event_runs) {
      const Reading& recorded = *run.reading;
      if (recorded.api != Api::cuda || recorded.is_frameworks) continue;
      const float ms =
          values.intervals[static_cast<std::size_t>(&recorded - timeline.readings.data())];
      all.push_back({{.place = place_of(recorded.stack),
                      .milliseconds = ms,
                      .is_changed = ms != static_cast<float>(recorded.milliseconds),
                      .has_failed = recorded.result != Reading::Result::ok},
                     recorded.time,
                     recorded.thread});
    }
  }
}

/// The times at which each thread submitted work, by the system's ids.
std::unordered_map<std::uint32_t, std::vector<Nanos>> submissions_in(
    const trace::Process& records) {
  std::unordered_map<std::uint32_t, std::vector<Nanos>> all;
  records.calls.for_each([&](const trace::ThreadCall& call) {
    if (trace::is_submission(call)) all[call.tid].push_back(call.begin);
  });
  for (auto& [tid, times] : all) std::ranges::sort(times);
  return all;
}

}  // namespace

void Script::add(const trace::Process& records, const TimerValues& values,
                 std::span<const Candidate* const> timers, std::span<const ChangedTimer> changes) {
  const Timeline& timeline = values.process().timeline;
  Fingerprints place_of;
  std::vector<TimedRead> all = clock_reads_of(values, timers, place_of);
  add_device_reads(values, place_of, all);
  for (std::size_t i = 0; i < timeline.clock_reads.size(); ++i) {
    if (!values.is_replayed[i]) real_places_.insert(place_of(timeline.clock_reads[i].stack));
  }
  // Threads are listed in the order of their first reads.
  std::ranges::stable_sort(all, {}, &TimedRead::time);
  std::unordered_map<std::uint32_t, Nanos> first_reads;
  for (const TimedRead& read : all) first_reads.try_emplace(read.thread, read.time);
  std::ranges::stable_sort(all, {}, [&](const TimedRead& read) {
    return std::pair(first_reads[read.thread], read.thread);
  });

  auto submissions = submissions_in(records);
  std::unordered_multimap<Nanos, const ChangedTimer*> by_stop;
  for (const ChangedTimer& change : changes) by_stop.emplace(change.stop, &change);
  for (std::size_t i = 0; i < all.size(); ++i) {
    TimedRead& read = all[i];
    const std::uint32_t tid = ThreadIds::tid_of(read.thread);
    const auto position = static_cast<std::uint32_t>(reads_.size());
    if (i == 0 || all[i - 1].thread != read.thread) {
      const auto lineage = records.thread_lineages.find(tid);
      threads_.push_back(
          {lineage != records.thread_lineages.end() ? lineage->second : 0, position, position});
    }
    ++threads_.back().last;
    const std::vector<Nanos>& times = submissions[tid];
    read.submissions =
        static_cast<std::uint32_t>(std::ranges::lower_bound(times, read.time) - times.begin());
    for (auto [change, end] = by_stop.equal_range(read.time); change != end; ++change)
      changes_.emplace_back(*change->second, position);
    reads_.push_back(read);
  }
}

void Script::write(const std::filesystem::path& trace_folder) const {
  std::set<std::uint64_t> real_places = real_places_;
  for (const ScriptedRead& read : reads_) real_places.erase(read.place);
  const trace::ScriptHeader header{threads_.size(), reads_.size(), real_places.size()};
  std::vector<char> file(trace::ScriptView::size_for(header));
  std::construct_at(reinterpret_cast<trace::ScriptHeader*>(file.data()), header);
  const trace::ScriptView view(file.data());
  std::ranges::copy(threads_, view.threads.begin());
  std::ranges::copy(reads_, view.reads.begin());
  std::ranges::copy(real_places, view.real_places.begin());
  std::iota(view.by_place.begin(), view.by_place.end(), 0);
  for (const trace::ScriptedThread& thread : threads_) {
    std::ranges::stable_sort(view.by_place.subspan(thread.first, thread.last - thread.first), {},
                             [&](std::uint32_t i) { return reads_[i].place; });
  }
  if (!std::ofstream(trace_folder / environment::script_file, std::ios::binary)
           .write(file.data(), std::ssize(file))
           .flush())
    throw std::system_error(errno, std::generic_category(),
                            "cannot write to " + trace_folder.string());
}

void Script::read_back(const std::filesystem::path& trace_folder, Rerun& run) const {
  const trace::ScriptHeader header{threads_.size(), reads_.size()};
  std::vector<char> file(trace::ScriptView::size_for(header));
  std::ifstream(trace_folder / environment::script_file, std::ios::binary)
      .read(file.data(), std::ssize(file));
  auto& stored = *reinterpret_cast<trace::ScriptHeader*>(file.data());
  run.took_another_path = stored.took_another_path;
  // Do not trust the header's sizes: the program could have overwritten the file.
  stored = header;
  const trace::ScriptView view(file.data());
  for (const auto& [change, position] : changes_) {
    if (view.reads[position].was_read) run.timers.push_back(change);
  }
  // A thread whose last read came after a different number of submissions took another path.
  for (const trace::ScriptedThread& thread : threads_) {
    auto done = view.reads.subspan(thread.first, thread.last - thread.first) |
                std::views::filter(&ScriptedRead::was_read);
    run.took_another_path |= std::ranges::any_of(done, &ScriptedRead::is_changed) &&
                             done.back().submissions != reads_[thread.last - 1].submissions;
  }
}

}  // namespace gputrace
