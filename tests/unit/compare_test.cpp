// Comparisons of two runs.
#include <random>

#include "launcher/compare/presentation.h"
#include "launcher/verdicts/verdict.h"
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
  CHECK(change_between({10}, {10.1}).verdict == Verdict::same);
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

JudgedClaim printed(const char* label, double value, const char* unit = "ms") {
  return {.text = "1.234",
          .value = value,
          .unit = unit,
          .label = label,
          .verdict = ClaimVerdict::confirmed};
}

TEST_CASE("a number that was refuted is not compared, and the summary keeps kinds apart") {
  JudgedClaim in_seconds = printed("copy", 0.004);
  give_verdict(in_seconds, {Severity::error, "wrong-unit"});
  const Comparison found =
      compare({.claims = {in_seconds, printed("sum", 8), printed("scan", 2)},
               .kernels = {{CallTimes{{100, 100}}, "k"}}},
              {.claims = {printed("copy", 4), printed("sum", 12), printed("scan", 0.002, "s")},
               .kernels = {{CallTimes{{100, 100}}, "k"}}});
  const std::string text = terminal_comparison(found, false);
  CHECK(has(text, "wrong in old: wrong-unit"));
  CHECK(has(text, "of 1 timed kernel, 1 same\n"));
  CHECK(has(text, "of 3 printed numbers, 1 slower (sum +50.0%), 1 same, 1 not compared\n"));
  CHECK(regressions(found, 5).size() == 1);
}

TEST_CASE("the sequential interval holds its median, though it is looked at after every value") {
  std::mt19937 random(3);
  int misses = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<double> values;
    bool has_missed = false;
    for (int i = 0; i < 100 && !has_missed; ++i) {
      values.push_back(std::cauchy_distribution(1.0, 0.1)(random));
      const auto interval = interval_for_median(values, 0.05);
      REQUIRE(interval.has_value() == (values.size() >= 8));
      has_missed = interval && (interval->low > 1 || interval->high < 1);
    }
    misses += has_missed ? 1 : 0;
  }
  CHECK(misses > 0);
  CHECK(misses <= 20);
}

TEST_CASE("a race stops once it is clear, and allows for its many rows") {
  std::mt19937 random(5);
  const auto run = [&](std::size_t rows, double change, double noise) {
    Report report;
    for (std::size_t row = 0; row < rows; ++row)
      report.claims.push_back(printed(std::string(row + 1, 'a').c_str(), 1));
    const std::array<const Report*, 2> reports{&report, &report};
    Race race(reports);
    while (!race.is_settled() && race.rounds < 60) {
      Race::Round round(2);
      for (std::size_t i = 0; i < 2 * rows; ++i)
        round[i % 2].emplace_back(
            std::lognormal_distribution(i % 2 == 0 ? 0 : change, noise)(random));
      race.add(round);
    }
    const bool differs = std::ranges::any_of(race.rows, [](const RaceRow& row) {
      return row.verdict == Verdict::slower || row.verdict == Verdict::faster;
    });
    return std::pair(differs, race.rounds);
  };
  CHECK(run(1, 0.03, 0.001) == std::pair(true, std::size_t{8}));
  int false_calls = 0;
  int found = 0;
  for (int trial = 0; trial < 60; ++trial) {
    false_calls += run(10, 0, 0.1).first ? 1 : 0;
    found += run(1, 0.03, 0.02).first ? 1 : 0;
  }
  CHECK(false_calls <= 3);
  CHECK(found >= 54);
}

}  // namespace
}  // namespace gputrace::test
