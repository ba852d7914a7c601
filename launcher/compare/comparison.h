// Sets the timers and kernels of two runs side by side.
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
  std::string label;
  /// The new run's verdict on the timer.
  std::string verdict;
  Change reported;
  Change gpu;

  /// The program's number got better, and the GPU's time did not.
  [[nodiscard]] bool only_seems_faster() const;
};

struct KernelChange {
  std::string name;
  std::size_t old_count = 0;
  std::size_t new_count = 0;
  Change gpu;
};

struct Comparison {
  std::vector<TimerChange> timers;
  std::vector<KernelChange> kernels;
  /// Those of both runs.
  std::vector<Gap> gaps;
};

Comparison compare(const Report& before, const Report& after);

/// Why a gate at this percentage fails. Empty if it passes.
std::vector<std::string> regressions(const Comparison& comparison, double percent);

}  // namespace gputrace
