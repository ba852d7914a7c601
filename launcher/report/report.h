// Everything that is told to the user, in a form that no longer refers to the trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/report/picture.h"
#include "launcher/rules/rule.h"
#include "launcher/timers/distribution.h"
#include "launcher/timers/ranges.h"

namespace gputrace {

/// Something that gputrace could not see.
struct Gap {
  std::string kind;
  std::string message;
  std::string remedy;
  /// Libraries probe for each API in turn, so it is no gap if some process used a GPU.
  bool is_a_probe = false;

  bool operator==(const Gap&) const = default;
};

/// A process that used a GPU.
struct JobProcess {
  std::string host;
  int pid = 0;
  std::optional<int> rank;
  /// The number of ranks in its job.
  int job_size = 1;
  /// Turns its times into nanoseconds since 1970.
  Nanos clock_offset = 0;
};

struct Times {
  std::optional<double> reported_ms;
  std::optional<double> gpu_busy_ms;
  std::optional<double> gpu_span_ms;
};

/// One run of a timer.
struct Measurement {
  /// A position in Report::processes.
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  Nanos start = 0;
  Nanos stop = 0;
  /// When the GPU finished its work, or zero.
  Nanos work_end = 0;
  WorkRange work;
  Times times;
};

struct Finding {
  std::string rule;
  Severity severity{};
  /// How many runs, or other occurrences, it concerns.
  std::size_t count = 0;
  /// How many runs its timer had. Zero if it lies in no timer.
  std::size_t timer_runs = 0;
  Explanation explanation;
  Location location;
  /// The location's file within its repository, or empty.
  std::string relative_file;
  /// The source from the timer's start, if that is near, to the location's line. It may be empty.
  std::vector<std::string> excerpt;
  /// The line on which the program printed the time, if that was found.
  std::string printed;
  /// The longest kernel or copy of a typical run, and whether there were others.
  std::string main_work;
  bool has_other_work = false;
  /// Positions in Report::processes, for a finding that has no runs.
  std::vector<std::uint32_t> processes;
  std::vector<Measurement> runs;
};

inline constexpr std::string_view verdict_ok = "ok";
inline constexpr std::string_view verdict_unverified = "unverified";

struct TimerSummary {
  TimerKind kind{};
  /// One of the two above, or the rule of the worst error or warning.
  std::string verdict;
  Severity severity = Severity::note;
  /// Of its NVTX range, or empty.
  std::string name;
  Location start;
  Location stop;
  std::string printed;
  /// The mean over all runs, and the first run's.
  std::optional<Split> split;
  std::optional<Split> first_split;
  std::vector<Measurement> runs;
};

/// A kernel, or a kind of copy.
struct WorkSummary {
  std::string name;
  std::vector<Nanos> lengths;
};

struct Report {
  bool used_gpu = false;
  /// GPU times were switched off.
  bool order_only = false;
  /// The user asked for only part of the run.
  bool is_partial = false;
  std::vector<JobProcess> processes;
  std::vector<Gap> gaps;
  /// The most severe first.
  std::vector<Finding> findings;
  std::vector<Finding> suppressed;
  std::vector<TimerSummary> timers;
  /// The longest in total first.
  std::vector<WorkSummary> kernels;
  std::vector<WorkSummary> copies;
  std::vector<RangeSummary> ranges;
  /// While the timers ran.
  Conditions conditions;
  /// Empty unless an output needs it.
  Picture picture;
};

/// Puts findings, work and ranges in the orders given above.
void sort_report(Report& report);

std::string_view name_of(Severity severity);
std::string_view name_of(TimerKind kind);

/// "bench.cu:38-42".
std::string label_of(const TimerSummary& timer);

/// Equal for findings that are one.
std::string key_of(const Finding& finding);

}  // namespace gputrace
