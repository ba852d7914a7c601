// Compiling and autotuning are mostly host work that no driver call shows. To estimate that time, a
// run that includes it is compared with later runs, or the first iterations of its loop with the
// rest.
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
  /// The loads that began within the run.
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
