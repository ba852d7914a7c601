// A timer's rows for each shape, and the comparison of two sweeps.
#include "launcher/compare/comparison.h"
#include "tests/support/catch.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

using Names = std::vector<std::string>;

struct Sweep {
  /// `row` takes the size and the mean time. Without one, nothing is printed.
  std::string row = "N={} took {:.6f} ms";
  std::vector<int> sizes{256, 512, 1024, 2048, 4096};
  int slow_size = 0;
  double set_up_ms = 1;
  int items_for_each_block = 0;

  [[nodiscard]] Report report() const {
    TimingProgram t;
    t.name_kernels("fill");
    t.kernel(set_up_ms);
    t.wait_all();
    t.name_kernels("blur");
    for (const int size : sizes) {
      if (items_for_each_block > 0)
        t.launch_size = static_cast<std::uint32_t>(size / items_for_each_block);
      double total = 0;
      for (int run = 0; run < 5; ++run)
        total += t.time_with_events((size == slow_size ? 4 : 1) * (1 + size / 256.0));
      if (!row.empty()) t.output += fmt::format(fmt::runtime(row), size, total / 5) + '\n';
    }
    return t.report();
  }

  [[nodiscard]] Names shapes() const {
    Names found;
    for (const TimerSummary& timer : report().timers) found.push_back(timer.shape);
    return found;
  }
};

Names failures(const Sweep& before, const Sweep& after) {
  return regressions(compare(before.report(), after.report()), 10);
}

TEST_CASE("a sweep has a row for each printed size, or else for each launch size") {
  CHECK(Sweep{.sizes = {256, 1024}}.shapes() == Names{"N=256 took", "N=1024 took"});
  CHECK(Sweep{"size {}\n  time: {:.6f} ms", {256, 1024}}.shapes() ==
        Names{"size 256", "size 1024"});
  CHECK(Sweep{"2026-01-02 10:11:12,345 n={} {:.6f} ms", {256, 1024}}.shapes() ==
        Names{"n=256", "n=1024"});
  CHECK(Sweep{.row = "", .sizes = {256, 1024}, .items_for_each_block = 128}.shapes() ==
        Names{"2 blocks", "8 blocks"});
}

TEST_CASE("the rounds of a loop stay one row") {
  CHECK(Sweep{"step {}: {:.6f} ms", {100, 200, 300}}.shapes() == Names{""});
  CHECK(Sweep{"[{}] {:.6f} ms", {1, 2, 3, 4}}.shapes() == Names{""});
}

TEST_CASE("each row's minimum is corrected from that row's runs") {
  TimingProgram t;
  t.is_the_users = true;
  for (const int size : {2, 9}) {
    t.name_kernels("blur");
    t.launch_size = static_cast<std::uint32_t>(size);
    std::vector<double> times;
    for (int run = 0; run < 6; ++run) {
      times.push_back(t.time([&] {
        t.kernel(size);
        t.sleep(size == 2 ? 0.02 : 0);
      }));
      t.wait_all();
    }
    t.output += fmt::format("{} min {:.7f} ms, mean {:.7f} ms\n", size == 2 ? "small" : "large",
                            std::ranges::min(times), std::reduce(times.begin(), times.end()) / 6);
  }
  const Report report = t.report();
  REQUIRE(report.claims.size() == 4);
  CHECK(report.claims[2].formula.ends_with("runs 7-12"));
  CHECK(report.claims[2].corrected.value_or(0) == Approx(9).epsilon(0.02));
}

TEST_CASE("a row that repeats another size's number is not confirmed") {
  TimingProgram t;
  const double first = t.time_with_events(2);
  t.time_with_events(8);
  t.print("n=1000: {:.6f} ms", first);
  t.print("n=4000: {:.6f} ms", first);
  CHECK(t.claims() == Names{"confirmed", "unchecked"});
}

TEST_CASE("one slow size fails the comparison, and is named") {
  const Names reasons = failures({}, {.slow_size = 256});
  REQUIRE(reasons.size() == 3);
  for (const std::string& reason : reasons) CHECK(reason.find("N=256") != std::string::npos);
  CHECK(failures({.row = "", .items_for_each_block = 128},
                 {.row = "", .slow_size = 256, .items_for_each_block = 128})
            .size() == 2);
}

TEST_CASE("a set-up kernel, a new size and a new block size fail no comparison") {
  CHECK(failures({}, {.set_up_ms = 9}).empty());
  CHECK(failures({.sizes = {256, 512, 1024}}, {.sizes = {256, 512, 768}}).empty());
  CHECK(failures({.row = "", .items_for_each_block = 128}, {.row = "", .items_for_each_block = 256})
            .empty());
}

TEST_CASE("claims are paired across a change of unit, and a lower rate is slower") {
  const auto report = [](const char* time, double scale, double items) {
    TimingProgram t;
    const double ms = t.time_with_events(2);
    t.output =
        fmt::format("blur: {:.6f} {}, {:.3f} images/s\n", ms * scale, time, items / ms * 1e3);
    return t.report();
  };
  const Comparison found = compare(report("ms", 1, 64), report("us", 1e3, 32));
  REQUIRE(found.claims.size() == 2);
  CHECK(found.claims[0].old_value == Approx(found.claims[0].new_value));
  CHECK(found.claims[1].time.verdict == Change::Verdict::slower);
  CHECK(regressions(found, 10).size() == 1);
}

}  // namespace
}  // namespace gputrace::test
