// Sets the timers, claims and kernels of two runs side by side.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

struct Change {
  enum class Verdict : std::uint8_t {
    unknown,
    faster,
    slower,
    same,
    too_noisy,
    only_old,
    only_new
  };
  Verdict verdict = Verdict::unknown;
  /// Medians.
  std::optional<double> old_ms;
  std::optional<double> new_ms;

  [[nodiscard]] std::optional<double> percent() const;
};

/// Takes each side's values in the order of their runs.
Change change_between(std::vector<double> old_ms, std::vector<double> new_ms);

struct TimerChange {
  std::string title;
  std::string label;
  std::string shape;
  /// The new run's verdict on the timer.
  std::string verdict;
  Change reported;
  Change gpu;
  /// False for a harness's loop, whose length the harness chooses. Its claims are gated instead.
  bool gates = true;

  /// The program's number got better, and the GPU's time did not.
  [[nodiscard]] bool only_seems_faster() const;
};

struct KernelChange {
  std::string name;
  std::size_t old_count = 0;
  std::size_t new_count = 0;
  Change gpu;
  /// In one of the runs the kernel is outside every timer, so the gate ignores it.
  bool is_untimed = false;
};

/// The numbers that both runs print with one label, from one timer.
struct ClaimChange {
  std::string label;
  std::string unit;
  /// Medians, in the new run's unit.
  double old_value = 0;
  double new_value = 0;
  /// The change in the time that the numbers imply, in no particular unit. A lower rate is slower.
  Change time;
  /// It is confirmed in both runs, has three digits or more, and is no maximum or tail.
  bool gates = false;
  /// Why the two are not compared, or empty.
  std::string objection;
};

struct Comparison {
  std::vector<TimerChange> timers;
  std::vector<ClaimChange> claims;
  std::vector<KernelChange> kernels;
  /// Those of both runs.
  std::vector<Gap> gaps;
};

Comparison compare(const Report& before, const Report& after);

/// Why a gate at this percentage fails. Empty if it passes.
std::vector<std::string> regressions(const Comparison& comparison, double percent);

}  // namespace gputrace
