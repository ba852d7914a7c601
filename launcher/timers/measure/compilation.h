// Most of a compiler's or an autotuner's time is host work that no driver call shows. So a run that
// holds some is compared with the later runs, or its loop's first passes with the rest.
#pragma once

#include <span>

#include "launcher/timers/discover/work_sums.h"
#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

class CompilationFinder {
 public:
  CompilationFinder(const Timeline& timeline, const WorkSums& sums);

  /// Sets `compilation` in the runs between one pair of calls, once they have their splits.
  void find(std::span<MeasuredRun> runs) const;

 private:
  /// Those that began within the run.
  [[nodiscard]] std::span<const Overhead* const> loads_in(const MeasuredRun& run) const;
  [[nodiscard]] std::optional<double> warm_ms_by_run(const MeasuredRun& run,
                                                     const MeasuredRun& later) const;
  [[nodiscard]] std::optional<double> warm_ms_by_passes(const MeasuredRun& run, WorkRange range,
                                                        Nanos warm_from) const;

  const Timeline& timeline_;
  const WorkSums& sums_;
  /// Loads of code that was made, or chosen by trial, while the program ran. In the order of time.
  std::vector<const Overhead*> loads_;
};

}  // namespace gputrace
