#include "launcher/rules/slow_work.h"

#include "launcher/rules/warm_runs.h"

namespace gputrace {

Dominance dominance_of(const Timer& timer, const ActivityTest& is_of_the_kind) {
  constexpr std::size_t most_runs = 16;
  const Runs runs = warm_runs(timer);
  double kind_ms = 0;
  double all_ms = 0;
  for (std::size_t i = 0; i < runs.size(); i += 1 + runs.size() / most_runs) {
    const MeasuredRun& run = *runs[i];
    const WorkRange range = run.range.value_or(WorkRange{});
    double own_ms = 0;
    for (const Work& work : std::span(run.timeline->work).subspan(range.first, range.size())) {
      for (const Activity& activity : run.timeline->activities_of(work)) {
        if (is_of_the_kind(activity, *run.timeline)) own_ms += to_ms(activity.end - activity.start);
      }
    }
    const double length = recurring_ms(run.split.value_or(Split{}));
    kind_ms += std::min({own_ms, length, run.truth.busy_ms.value_or(0)});
    all_ms += length;
  }
  return 2 * kind_ms > all_ms ? Dominance{runs, kind_ms / all_ms} : Dominance{};
}

}  // namespace gputrace
