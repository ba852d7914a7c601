// A run, with what the GPU really did in it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "launcher/timers/discover/run.h"
#include "launcher/timers/measure/split.h"

namespace gputrace {

struct MeasuredRun;

struct Truth {
  WorkCount work;
  /// The union of the work's intervals, and the time from its first start to its last end.
  std::optional<double> busy_ms;
  std::optional<double> span_ms;
  Nanos last_end = 0;
  /// Sampling left some of the work out.
  bool is_estimated = false;

  /// The part of the work that the timer should wait for and does not.
  WorkCount missed;
  const Work* first_missed = nullptr;
  const Work* last_missed = nullptr;
  /// How long the GPU was busy with the work that the timer does wait for.
  std::optional<double> covered_busy_ms;
  /// The longest kernel or copy among the missed work.
  const Activity* longest_missed = nullptr;
  /// When the last of the missed work ended.
  Nanos missed_end = 0;
  /// If sampling left missed kernels out, the latest that they can have ended. Otherwise zero.
  Nanos unsampled_end = 0;
  /// The innermost run that does wait for the last missed work.
  const MeasuredRun* missed_is_timed_by = nullptr;
};

/// What a wait adds to the GPU's own time, in the median over a process's waits. Zero if unknown.
struct Latency {
  /// From a launch call's beginning until an idle GPU starts the kernel.
  double launch_ms = 0;
  /// From the kernel's end until the wait returns.
  double wait_ms = 0;
};

struct HostFacts {
  /// Earlier work that may still have been running at the start, and was waited for.
  WorkCount inherited;
  const Work* last_inherited = nullptr;
  /// A correct timer measures the work that this one misses, and little else.
  bool is_covered = false;
  /// How long the run's waits went on after the estimated end of earlier work that sampling left
  /// out. That work may have been running meanwhile.
  float may_inherit_ms = 0;
  /// The wall-clock time that the run would take with a wait at both ends. It needs GPU times.
  std::optional<double> true_ms;
  Latency latency;
};

/// Work of the timed code that runs outside the timer altogether.
struct Escape {
  enum class Kind : std::uint8_t { capture, thread };
  Kind kind{};
  /// The first kernel that escaped, or the launch of an empty graph.
  const Work* work = nullptr;
  /// What the run would take with that work in it, if that is known.
  std::optional<double> true_ms;
};

/// For a run that includes compilation or autotuning: the time it would take without them.
struct Compilation {
  /// The source of the estimate: the timer's later runs, the later iterations of a loop within the
  /// run, or only the host time before the compiled code was loaded.
  enum class Basis : std::uint8_t { later_runs, later_passes, presumed };
  double warm_ms = 0;
  Basis basis{};
  /// The timer starts just above the compiled call, so nothing else can have taken that time.
  bool is_tight = false;
};

struct MeasuredRun : Run {
  Truth truth;
  /// Only for a host timer.
  std::optional<HostFacts> host;
  /// Its parts add up to the wall-clock time, which is `reported_ms` unless that is CPU time.
  std::optional<Split> split;
  /// These two are rare, and mostly null.
  std::shared_ptr<const Escape> escape;
  std::shared_ptr<const Compilation> compilation;
  /// The launch that failed inside it.
  const Failure* failure = nullptr;
  /// How long other processes can be seen to have kept its work from running.
  float preempted_ms = 0;
  /// Enough is known to call the run correct if no rule finds a fault.
  bool is_verifiable = true;
  /// The name of the row that it is printed in, if there is one.
  std::string_view row;
  /// A position in Measurements::timers.
  std::uint32_t timer = 0;

  /// What it would have given without gputrace's own cost.
  [[nodiscard]] std::optional<double> untraced_ms() const {
    if (!reported_ms || !split || counts_cpu_time) return reported_ms;
    return std::max(0.0, *reported_ms - (*split)[Part::gputrace]);
  }
  /// For a run that lacks a wait: the last missed work, or its last work if all ended in time by
  /// luck.
  [[nodiscard]] const Work& last_unwaited() const {
    return truth.last_missed != nullptr ? *truth.last_missed
                                        : timeline->work[range.value_or(WorkRange{}).last - 1];
  }
  [[nodiscard]] double wall_ms() const { return to_ms(stop_time - start_time); }
};

using Runs = std::vector<const MeasuredRun*>;

}  // namespace gputrace
