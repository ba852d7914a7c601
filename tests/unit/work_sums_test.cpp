#include "launcher/timers/discover/work_sums.h"

#include <random>
#include <set>

#include "tests/support/catch.h"

namespace gputrace {
namespace {

TEST_CASE("sums over ranges agree with counting every nanosecond") {
  std::mt19937 random(1);
  const auto pick = [&](std::uint32_t count) {
    return static_cast<std::uint32_t>(random() % count);
  };
  Timeline timeline;
  constexpr WorkIndex count = 1500;
  Ordering& ordering = timeline.ordering;
  const ContextId context = ordering.add_context();
  for (WorkIndex i = 0; i < count; ++i) {
    const Nanos start = 1 + Nanos{i} * 6 + pick(10);
    timeline.activities.push_back(
        {.start = start, .end = start + 1 + pick(pick(50) == 0 ? 90 : 5)});
    const Point point = ordering.submit(ordering.add_queue(context, QueueKind::independent));
    if (pick(100) != 0) ordering.complete({point}, i);
    timeline.work.push_back(Work{.point = point,
                                 .first_activity = i,
                                 .activity_count = 1,
                                 .computes = pick(3) == 0,
                                 .has_gpu_times = true});
  }
  const WorkSums sums(timeline);

  for (int round = 0; round < 200; ++round) {
    const WorkIndex first = pick(count);
    const WorkRange range{first, first + 1 + pick(count - first)};
    const Nanos time = pick(count);
    const bool excludes = round % 2 == 0;
    std::vector<WorkIndex> outstanding;
    std::set<Nanos> busy;
    std::uint32_t computing = 0;
    for (WorkIndex i = range.first; i < range.last; ++i) {
      if (timeline.work[i].computes) ++computing;
      if (timeline.completed_at(timeline.work[i]) > time) outstanding.push_back(i);
      if (timeline.completed_at(timeline.work[i]) > time && excludes) continue;
      for (Nanos t = timeline.activities[i].start; t < timeline.activities[i].end; ++t)
        busy.insert(t);
    }
    REQUIRE(sums.count(range).computing == computing);
    REQUIRE(sums.outstanding(range, time) == outstanding);
    if (!excludes) outstanding.clear();
    const Coverage coverage = sums.cover(range, outstanding).value_or(Coverage{.busy = -1});
    REQUIRE(coverage.busy == std::ssize(busy));
    if (busy.empty()) continue;
    REQUIRE(coverage.first_start == *busy.begin());
    REQUIRE(coverage.last_end == *busy.rbegin() + 1);
  }
}

}  // namespace
}  // namespace gputrace
