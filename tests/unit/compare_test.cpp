// Comparisons of two runs.
#include <random>

#include "launcher/compare/comparison.h"
#include "tests/support/catch.h"

namespace gputrace::test {
namespace {

using Verdict = Change::Verdict;

TEST_CASE("a change is called only when it stands out from the noise") {
  std::mt19937 random(7);
  const auto runs = [&](std::size_t count, double mean, double noise) {
    std::vector<double> values(count);
    for (double& value : values) value = std::normal_distribution(mean, mean * noise)(random);
    return values;
  };
  CHECK(change_between(runs(50, 10, 0.01), runs(50, 11, 0.01)).verdict == Verdict::slower);
  CHECK(change_between(runs(50, 10, 0.01), runs(50, 9, 0.01)).verdict == Verdict::faster);
  CHECK(change_between(runs(50, 10, 0.001), runs(50, 10.1, 0.001)).verdict == Verdict::same);
  CHECK(change_between(runs(8, 10, 0.2), runs(8, 10.5, 0.2)).verdict == Verdict::too_noisy);
  CHECK(change_between({10}, {10.5}).verdict == Verdict::too_noisy);
  CHECK(change_between({10}, {20}).verdict == Verdict::slower);
  CHECK(change_between({}, {20}).verdict == Verdict::unknown);

  int false_calls = 0;
  for (int round = 0; round < 1000; ++round) {
    const Verdict verdict = change_between(runs(20, 10, 0.2), runs(20, 10, 0.2)).verdict;
    false_calls += verdict == Verdict::faster || verdict == Verdict::slower ? 1 : 0;
  }
  CHECK(false_calls < 20);
}

TEST_CASE("timers are matched across edits that move their lines") {
  const auto timer = [](int line, const char* printed, double ms) {
    return TimerSummary{.stop = {.file = "/a/bench.cu", .line = line, .function = "main"},
                        .printed = printed,
                        .runs = {{.times = {ms}}}};
  };
  const Comparison found =
      compare({.timers = {timer(10, "copy 1.0 ms", 1), timer(20, "sum 8.0 ms", 8)}},
              {.timers = {timer(10, "fill 3.0 ms", 3), timer(20, "copy 1.1 ms", 1.1),
                          timer(30, "sum 4.0 ms", 4)}});
  REQUIRE(found.timers.size() == 3);
  CHECK(found.timers[0].reported.verdict == Verdict::only_new);
  CHECK(found.timers[1].reported.old_ms == 1);
  CHECK(found.timers[2].reported.verdict == Verdict::faster);
}

}  // namespace
}  // namespace gputrace::test
