// Everything that is told to the user, in a form that no longer refers to the trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/rules/rule.h"
#include "launcher/timers/distribution.h"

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

/// Medians over runs, of those that are known.
struct Times {
  std::optional<double> reported_ms;
  std::optional<double> gpu_busy_ms;
  std::optional<double> gpu_span_ms;
};

struct Finding {
  std::string rule;
  Severity severity{};
  /// How many runs it concerns.
  std::size_t count = 0;
  /// How many runs its timer had. Zero if it lies in no timer.
  std::size_t timer_runs = 0;
  Explanation explanation;
  Location location;
  /// The text of that line, if it could be read.
  std::string source;
  /// The line on which the program printed the time, if that was found.
  std::string printed;
  Times times;
  /// The longest kernel or copy of a typical run, and whether there were others.
  std::string main_work;
  bool has_other_work = false;
};

inline constexpr std::string_view verdict_ok = "ok";
inline constexpr std::string_view verdict_unverified = "unverified";

struct TimerSummary {
  TimerKind kind{};
  std::size_t count = 0;
  /// One of the two above, or the rule of the worst error or warning.
  std::string verdict;
  Severity severity = Severity::note;
  /// Of its NVTX range, or empty.
  std::string name;
  Location start;
  Location stop;
  std::string printed;
  Times times;
  std::optional<Distribution> reported;
  std::optional<Distribution> gpu_busy;
  /// The mean over all runs, and the first run's.
  std::optional<Split> split;
  std::optional<Split> first_split;
};

struct WorkSummary {
  std::string name;
  std::size_t count = 0;
  double total_ms = 0;
  double median_ms = 0;
  double min_ms = 0;
  double max_ms = 0;
};

struct RangeSummary {
  std::string name;
  std::size_t count = 0;
  double host_total_ms = 0;
  /// Unknown if some of its work has no GPU times.
  std::optional<double> gpu_total_ms;
  std::optional<double> gpu_median_ms;
};

struct Report {
  bool used_gpu = false;
  /// GPU times were switched off.
  bool order_only = false;
  std::vector<Gap> gaps;
  /// The most severe first.
  std::vector<Finding> findings;
  std::vector<TimerSummary> timers;
  /// The longest in total first.
  std::vector<WorkSummary> kernels;
  std::vector<WorkSummary> copies;
  std::vector<RangeSummary> ranges;
  /// While the timers ran.
  Conditions conditions;
};

std::string_view name_of(Severity severity);
std::string_view name_of(TimerKind kind);

}  // namespace gputrace
