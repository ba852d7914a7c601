// What one process did, in the words that timers and rules use.
#pragma once

#include <algorithm>
#include <boost/container/deque.hpp>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "launcher/support/spill.h"
#include "launcher/timeline/evidence.h"
#include "launcher/timeline/ordering.h"
#include "trace/reader.h"

namespace gputrace {

enum class Api : std::uint8_t { cuda, opencl };

/// A position in Timeline::work.
using WorkIndex = std::uint32_t;

/// One submission: a kernel, a copy, a memset, or the part of a graph between two event nodes.
struct Work {
  static constexpr std::uint32_t most_activities = (1U << 25U) - 1;

  /// When its call began.
  Nanos submitted = 0;
  const Stack* stack = nullptr;
  Point point;
  /// In nanoseconds. It is exact up to 16 ms, and rounded up beyond that.
  float call_length = 0;
  std::uint32_t thread = 0;
  /// Its part of Timeline::activities. Measured CUDA work has its parts in order, empty ones too.
  std::uint32_t first_activity = 0;
  std::uint32_t activity_count : 25 = 0;
  Api api : 1 = Api::cuda;
  /// A kernel or a graph, as opposed to a transfer.
  bool computes : 1 = false;
  /// Its call did most of it before returning, as a copy from pageable memory does.
  bool is_staged : 1 = false;
  bool has_gpu_times : 1 = false;
  /// Sampling left it out, so any GPU times that it has are estimates.
  bool is_unsampled : 1 = false;
  /// CUPTI was attached but paused.
  bool was_paused : 1 = false;
  /// An OpenCL command whose event only gputrace wanted.
  bool has_added_event : 1 = false;

  [[nodiscard]] Nanos returned() const { return submitted + static_cast<Nanos>(call_length); }
};
static_assert(sizeof(Work) <= 40, "ten million launches are to fit in 1 GB");

/// An event's place in a queue.
struct Mark {
  Nanos placed = 0;
  const Stack* stack = nullptr;
  Point point;
  Frontier past;
  std::uint32_t thread = 0;
  /// The first work that was submitted after it.
  WorkIndex next_work = 0;
  ContextId context = 0;
  /// Its place among a graph's work is not exactly known.
  bool is_inexact = false;
  /// Its event has since been recorded again or destroyed.
  bool is_replaced = false;
  bool is_timed = false;

  /// Whether the event fires only after this operation.
  [[nodiscard]] bool follows(Point other, const Ordering& ordering) const {
    return contains(past, other) || ordering.completed_at(other) <= placed;
  }
};

/// An event as an elapsed-time query found it.
struct EventState {
  enum class Kind : std::uint8_t {
    no_such_event,
    never_recorded,
    record_failed,
    captured,
    user_event,
    recorded
  };
  Kind kind = Kind::no_such_event;
  bool is_untimed = false;
  /// Where it was last recorded. A failed record has a place in time, but none in a queue.
  const Mark* mark = nullptr;

  [[nodiscard]] bool is_recorded() const { return kind == Kind::recorded; }
};

struct Failure {
  enum class Kind : std::uint8_t {
    rejected,
    /// Seen at the first call that reported it, which is not the launch.
    faulted,
    unloadable,
    /// An OpenCL command that was accepted, and ended with an error.
    aborted,
    /// An OpenCL program that did not compile.
    unbuilt,
  };
  Kind kind{};
  Api api{};
  int status = 0;
  Nanos time = 0;
  const Stack* stack = nullptr;
  std::uint32_t thread = 0;
  /// The kernel, if it is known, or the OpenCL function that refused it.
  std::string name;
};

/// One attempt to read the time between two events.
struct Reading {
  Nanos time = 0;
  const Stack* stack = nullptr;
  EventState start;
  EventState stop;
  /// The first work that was submitted after it.
  WorkIndex next_work = 0;
  std::uint32_t thread = 0;
  Api api{};
  enum class Result : std::uint8_t { ok, not_ready, profiling_disabled, refused };
  Result result{};
  int status = 0;
  double milliseconds = 0;
  /// The fault that had already broken the context, or the failure of the event's own command.
  const Failure* fault = nullptr;
  /// No time was asked for: a framework's elapsed-time method gave up after a query.
  bool is_frameworks = false;
  /// For OpenCL, its start and its stop in Timeline::timestamps. They are equal if it has only one.
  std::array<std::uint32_t, 2> timestamps{};
};

/// One read of an OpenCL command's time, unless it failed and was tried again with success.
struct DeviceTimestamp {
  Nanos time = 0;
  std::int64_t value = 0;
  const Stack* stack = nullptr;
  std::uint32_t thread = 0;
  bool has_failed = false;
};

struct ClockRead {
  Nanos time = 0;
  std::int64_t value = 0;
  const Stack* stack = nullptr;
  /// The first work that was submitted after it.
  WorkIndex next_work = 0;
  std::uint32_t thread = 0;
  int clock = 0;
  /// Of trace::clock_flag.
  std::uint8_t flags = 0;
};

/// A call that returned only when some work was done.
struct Wait {
  Nanos begin = 0;
  Nanos end = 0;
  const Stack* stack = nullptr;
};

/// A call whose effect is not known. It may have waited, or submitted work.
struct UnknownCall {
  Nanos time = 0;
  /// When this call and all earlier ones had been followed by a wait of their own threads.
  Nanos settled = never;
  std::uint32_t thread = 0;
};

/// A wait that lasted longer than the estimates of the unsampled work that it waited for.
struct Overrun {
  /// When the wait ended.
  Nanos time = 0;
  Nanos length = 0;
  /// The first such work. Any from there on may have taken that time.
  WorkIndex first_work = 0;
};

/// Time that a thread spent on set-up or allocation. If CUPTI saw it, it has no stack, and thread
/// zero stands for all.
struct Overhead {
  Nanos begin = 0;
  Nanos end = 0;
  const Stack* stack = nullptr;
  std::uint32_t thread = 0;
  trace::OverheadKind kind{};
};

/// An NVTX range.
struct Range {
  Nanos begin = 0;
  /// `never` if it was left open.
  Nanos end = never;
  const std::string* name = nullptr;
  WorkIndex first_work = 0;
  WorkIndex last_work = 0;
  std::uint32_t thread = 0;
  /// The thread's latest range that was open when this one began.
  const Range* outer = nullptr;
};

/// The events from one place that were never released.
struct Leak {
  const Stack* stack = nullptr;
  Api api{};
  std::size_t unreleased = 0;
  /// Those that the program can no longer reach.
  std::size_t lost = 0;
};

/// A launch of a graph that is empty, or that lacks kernels which went to another stream while it
/// was being captured.
struct PartialReplay {
  WorkIndex launch = 0;
  /// Null if there are none.
  const std::vector<WorkIndex>* escaped = nullptr;
};

struct ThreadStart {
  std::uint32_t parent = 0;
  Nanos time = 0;
  std::uint32_t thread = 0;

  auto operator<=>(const ThreadStart&) const = default;
};

/// Zero stands for what is unknown.
struct Device {
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  int clock_khz = 0;
  int memory_clock_khz = 0;
  int memory_bus_bits = 0;
  int l2_bytes = 0;

  /// In bytes a second.
  [[nodiscard]] double memory_bandwidth() const {
    return 2e3 * memory_clock_khz * memory_bus_bits / 8;
  }
};

/// A kernel of one of cuBLAS's matrix products, or a graph that has only such kernels.
struct ProductWork {
  WorkIndex work = 0;
  /// Of the inputs.
  trace::Precision precision{};
  /// A product's first kernel carries all its FLOPs, and the others have zero.
  double flops = 0;
};

/// A thread that made GPU calls.
struct GpuThread {
  Nanos first_call = never;
  Nanos last_call = 0;
  std::vector<Wait> waits;
};

struct Activity {
  Nanos start = 0;
  Nanos end = 0;
  trace::Id name : 28;
  trace::ActivityKind kind : 2;
  bool is_estimated : 1;
  /// A copy from or to pageable memory.
  bool is_pageable : 1;
  /// A kernel's blocks or work-items, or a transfer's bytes. Zero if it is unknown.
  std::uint32_t size = 0;
};

/// Takes CUPTI's or OpenCL's record, and its times on the host's clock.
Activity activity_of(const auto& record, Nanos start, Nanos end) {
  constexpr trace::Id greatest_name = (1U << 28U) - 1;
  Activity activity{.start = start, .end = end, .size = record.size};
  activity.name = record.name & greatest_name;
  activity.kind = record.kind;
  if constexpr (requires { record.is_pageable; }) activity.is_pageable = record.is_pageable;
  return activity;
}

struct Timeline {
  Ordering ordering;
  /// In the order of submission. Rejected and captured calls are not work.
  std::vector<Work> work;
  /// Everything with known times that the GPU did: each work's own, and what could not be joined to
  /// a call. Estimates come last.
  std::vector<Activity> activities;
  std::unordered_map<trace::Id, std::string> activity_names;
  /// Its blocks are large enough to be spilled to a file (see support/spill.h).
  boost::container::deque<
      Mark, void,
      boost::container::deque_options_t<boost::container::block_bytes<2 * spill::smallest_block>>>
      marks;
  /// In the order of submission.
  std::vector<ProductWork> products;
  std::vector<Reading> readings;
  std::vector<DeviceTimestamp> timestamps;
  /// Differences, in milliseconds, of OpenCL timestamps that were read and make no timer.
  std::map<std::pair<trace::Timestamp, trace::Timestamp>, std::vector<double>> untimed_intervals;
  std::vector<Overhead> overheads;
  /// In the order of time.
  std::vector<Overrun> overruns;
  std::vector<Leak> leaks;
  /// In the order of their launches.
  std::vector<PartialReplay> partial_replays;
  std::deque<std::vector<WorkIndex>> escaped_kernels;
  /// Sorted.
  std::vector<ThreadStart> thread_starts;
  std::map<std::int64_t, Device> devices;
  /// In bytes of device memory. Zero if it is unknown.
  std::uint64_t largest_allocation = 0;
  /// The number of ranks in its job.
  int job_size = 1;
  /// In the order in which they began.
  std::deque<Range> ranges;
  std::set<std::string> range_names;
  /// In the order of time.
  std::deque<Failure> failures;

  /// In the order of time.
  std::vector<ClockRead> clock_reads;
  std::unordered_map<std::uint32_t, GpuThread> threads;
  /// Its position among the run's processes.
  std::uint32_t process = 0;
  std::uint32_t main_thread = 0;
  /// If only parts of the run were recorded, when each began.
  std::vector<Nanos> windows;

  /// In the order of time.
  std::vector<UnknownCall> unknown_calls;

  std::size_t unjoined_kernels = 0;
  std::size_t unjoined_copies = 0;
  /// GPU times were switched off.
  bool is_order_only = false;
  /// Whether the program's own profiler ever had CUPTI, and whether another process ever had the
  /// same GPU open.
  bool had_own_profiler = false;
  bool shares_gpu = false;
  bool uses_nvidias_opencl = false;
  /// CUDA_LAUNCH_BLOCKING was set.
  bool launches_block = false;
  /// The process was seen to the end, so a call that is not here was not made.
  bool has_ended = false;
  /// Recording stopped early, so its timers may have run again unseen.
  bool is_cut_off = false;
  /// Recording stopped early, or the user asked for only part of the run.
  bool is_partial = false;
  /// Some calls were not recorded, and there is no telling when they were made.
  bool lacks_calls = false;

  [[nodiscard]] std::span<const Activity> activities_of(const Work& piece) const {
    return std::span(activities).subspan(piece.first_activity, piece.activity_count);
  }
  /// Whether calls may have been left out between two times.
  [[nodiscard]] bool is_interrupted(Nanos start, Nanos stop) const {
    const auto next = std::ranges::upper_bound(windows, start);
    return next != windows.end() && *next <= stop;
  }

  /// Whether the absence of a wait or of work between two times proves nothing.
  [[nodiscard]] bool lacks_calls_between(Nanos start, Nanos stop) const {
    const auto next = std::ranges::upper_bound(unknown_calls, stop, {}, &UnknownCall::time);
    return lacks_calls || (next != unknown_calls.begin() && next[-1].settled > start);
  }

  /// When the host learnt that it was done, or `never`.
  [[nodiscard]] Nanos completed_at(const Work& piece) const {
    return ordering.completed_at(piece.point);
  }
  /// When the GPU finished it, if that is known.
  [[nodiscard]] std::optional<Nanos> end_of(const Work& piece) const {
    if (!piece.has_gpu_times) return std::nullopt;
    Nanos end = 0;
    for (const Activity& activity : activities_of(piece)) end = std::max(end, activity.end);
    return end;
  }
};

/// `position` is the process's among those of the run that used a GPU. The timeline points into
/// itself and into the evidence.
std::unique_ptr<const Timeline> build_timeline(const RecordedProcess& recorded,
                                               std::uint32_t position, bool shares_gpu = false);

}  // namespace gputrace
