// Estimates of unsampled work and of gputrace's own cost, on hand-built traces.

#include <nlohmann/json.hpp>

#include "launcher/formats/csv.h"
#include "launcher/formats/json.h"
#include "launcher/formats/terminal.h"
#include "tests/support/catch.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

struct SampledProgram : TimingProgram {
  void measured(double ms, std::uint16_t shape = 1) {
    kernel(ms);
    calls.back().holder = shape;
    sleep(0.02);
  }
  void left_out(std::uint16_t shape = 1) {
    call(Op::kernel, legacy, 0, trace::flag::unsampled).holder = shape;
    sleep(0.02);
  }
  /// A call that takes as long as a launch does on a real GPU.
  void launch(double ms) {
    kernel(ms);
    calls.back().end = now += 5'000;
  }
};

TEST_CASE("unsampled work is counted exactly, and timed as its like was") {
  SampledProgram t;
  t.measured(0.015);  // A cold first call.
  for (int i = 0; i < 9; ++i) t.measured(0.002);
  t.wait_all();
  t.print("took {:.5f} ms", t.time([&] {
    for (int i = 0; i < 100; ++i) t.left_out();
    for (int i = 0; i < 5; ++i) t.left_out(2);
    t.wait_all();
  }));
  t.name_kernels("later");
  t.measured(0.01, 2);
  t.wait_all();

  const Report report = t.report();
  CHECK(report.gaps.empty());
  CHECK(report.claims.at(0).verdict == ClaimVerdict::confirmed);
  const Json json = json_of(report);
  CHECK(json["timers"][0]["gpu_busy_ms"].get<double>() == Approx(0.25).epsilon(0.05));
  CHECK(json["timers"][0]["gpu_estimated"] == true);
  CHECK(json["kernels"][0]["count"] == 110);
  CHECK(json["kernels"][0]["measured"] == 10);
  CHECK(json["kernels"][0]["total_ms"].get<double>() == Approx(0.015 + 109 * 0.002).epsilon(0.01));
  CHECK(json["kernels"][1]["name"] == "later");
  CHECK(json["kernels"][1]["count"] == 6);

  const std::string text = terminal_report(report, false);
  CHECK(has(text, "~0.2"));
  CHECK(has(terminal_report(report, false, {.is_verbose = true}), "~0.23"));
  CHECK(has(text, "11 of 116 calls"));
  CHECK(csv_report(report).ends_with(",true\r\n"));
  CHECK(std::ranges::count(judge(t.evidence(), {.picture = true}).picture.names,
                           "later (estimated)") == 1);
}

TEST_CASE("unsampled work whose like was never measured is a gap, and its order is still checked") {
  SampledProgram t;
  t.measured(0.002);
  t.wait_all();
  t.print("kernel: {:.5f} ms", t.time([&] { t.left_out(2); }));
  t.wait_all();
  const Report report = t.report();
  REQUIRE(report.gaps.size() == 1);
  CHECK(has(report.gaps[0].remedy, "--every-kernel"));
  CHECK(t.claims() == std::vector<std::string>{"refuted host-timer-no-sync"});
}

/// A loop of short kernels that were measured, so that later ones are taken to be as short.
struct RepeatingProgram : SampledProgram {
  RepeatingProgram() {
    for (int i = 0; i < 9; ++i) measured(0.002);
    wait_all();
  }
  void wait_for(double ms) {
    wait_all();
    calls.back().end = now += static_cast<Nanos>(1e6 * ms);
  }
  void launch_many() {
    for (int i = 0; i < 100; ++i) left_out();
  }
};

TEST_CASE("an unsampled kernel lasts until the wait that it held up") {
  RepeatingProgram t;
  t.print("round: {:.5f} ms", t.time([&] { t.launch_many(); }));
  t.wait_for(40);
  REQUIRE(t.claims() == std::vector<std::string>{"refuted host-timer-no-sync"});
  CHECK(t.report().claims[0].corrected.value_or(0) == Approx(42).epsilon(0.05));
}

TEST_CASE("an estimate never stands in for a wait") {
  RepeatingProgram t;
  t.print("round: {:.5f} ms", t.time([&] { t.launch_many(); }));
  const auto [pause, verdict] = GENERATE(
      table<double, ClaimVerdict>({{50, ClaimVerdict::unchecked}, {0, ClaimVerdict::confirmed}}));
  t.sleep(pause);
  t.wait_all();
  CHECK(t.report().claims.at(0).verdict == verdict);
}

TEST_CASE("a timer that may have waited for earlier unsampled work is not confirmed") {
  RepeatingProgram t;
  t.left_out();
  t.print("round: {:.5f} ms", t.time([&] {
    t.launch_many();
    t.wait_for(40);
  }));
  CHECK(t.report().claims.at(0).verdict == ClaimVerdict::unchecked);
}

TEST_CASE("an estimate ends before the wait that covers it") {
  SampledProgram t;
  for (int i = 0; i < 2; ++i) {
    t.measured(1);
    t.wait_all();
  }
  t.print("took {:.5f} ms", t.time([&] {
    t.left_out();
    t.wait_all();
  }));
  const Times times = t.report().timers.at(0).runs.at(0).times;
  CHECK(times.gpu_busy_ms < times.reported_ms);
}

/// One launch was measured and one left out, and CUPTI is about to attach again.
struct AttachingProgram : SampledProgram {
  AttachingProgram() {
    measured(0.002);
    wait_all();
    left_out();
    wait_all();
    sleep(15);
  }
};

TEST_CASE("the call in which CUPTI attaches gets its kernel, though CUPTI's ids start again") {
  AttachingProgram t;
  t.print("took {:.5f} ms", t.time([&] {
    t.measured(3, 2);
    t.calls.back().flags = trace::flag::resumed;
    t.api_calls.pop_back();
    t.activities.back().correlation = t.activities.front().correlation;
    t.wait_all();
  }));
  const Report report = t.report();
  CHECK(report.gaps.empty());
  CHECK(report.timers.at(0).runs.at(0).times.gpu_busy_ms.value_or(0) == Approx(3));
}

TEST_CASE("a kernel that ends before its call does is not joined to an older call of the same id") {
  AttachingProgram t;
  t.measured(0.002);
  t.calls.back().flags = trace::flag::resumed;
  t.wait_all();
  t.measured(0.002);
  t.calls.back().end = t.now += 400'000;
  t.api_calls.back().middle = t.now - 200'000;
  t.api_calls.back().correlation = t.activities.back().correlation =
      t.activities.front().correlation;
  t.wait_all();
  CHECK(t.report().gaps.empty());
}

TEST_CASE("a loop with no wait is not confirmed because tracing let the GPU keep up with it") {
  const auto judged = [](int launches, double kernel_ms, bool waits, double host_ms = 0) {
    SampledProgram t;
    t.print("total: {:.5f} ms", t.time([&] {
      for (int i = 0; i < launches; ++i) t.launch(kernel_ms);
      if (waits) t.wait_all();
      t.sleep(host_ms);
    }));
    t.wait_all();
    return t.report().claims.at(0);
  };
  const JudgedClaim hidden = judged(500, 0.005, false);
  CHECK(hidden.verdict == ClaimVerdict::doubtful);
  CHECK(hidden.rule == "host-timer-no-sync");
  CHECK(hidden.corrected.value_or(0) == Approx(2.5).epsilon(0.01));
  CHECK(judged(500, 0.005, true).verdict == ClaimVerdict::confirmed);
  // This one polls memory that the last kernel writes.
  CHECK(judged(500, 0.01, false, 2).verdict == ClaimVerdict::confirmed);
  // These kernels would end in time alone too, and a full queue would hold that many launches up.
  CHECK(judged(500, 0.001, false).verdict == ClaimVerdict::confirmed);
  CHECK(judged(15'000, 0.005, false).verdict == ClaimVerdict::confirmed);
}

TEST_CASE("a number that tracing has moved by 5% gets an estimate without that") {
  SampledProgram t;
  const auto time_each = [&](double kernel_ms) {
    t.launch(kernel_ms);
    t.wait_all();
    return t.time([&] {
      for (int i = 0; i < 1000; ++i) t.launch(kernel_ms);
      t.wait_all();
    }) / 1000;
  };
  SECTION("a launch-bound loop's time") {
    t.print("mean: {:.5f} us", 1e3 * time_each(0.001));
    const Report report = t.report();
    // An H100's loop of empty kernels takes 5.9 µs a launch traced, and 3.9 alone.
    CHECK(report.claims.at(0).value == Approx(6).epsilon(0.01));
    CHECK(report.claims[0].untraced.value_or(0) == Approx(4).epsilon(0.05));
    CHECK(has(terminal_report(report, false), "Untraced"));
  }
  SECTION("its rate") {
    t.print("{:.3f} it/s", 1e3 / time_each(0.001));
    CHECK(t.report().claims.at(0).untraced.value_or(0) == Approx(250'000).epsilon(0.05));
  }
  SECTION("not a single launch's time, which is only said to have moved") {
    t.launch(0.001);
    t.wait_all();
    t.print("kernel: {:.5f} us", 1e3 * t.time([&] {
      t.launch(0.001);
      t.wait_all();
    }));
    const Report report = t.report();
    CHECK(!report.claims.at(0).untraced);
    CHECK(has(terminal_report(report, false), "Tracing may have moved 1 number"));
  }
  SECTION("not that of a loop of transfers, which is only said to have moved") {
    t.print("mean: {:.5f} us", t.time([&] {
      for (int i = 0; i < 1000; ++i) {
        t.call(Op::memset, legacy);
        t.activity(0.001, trace::ActivityKind::memset);
        t.calls.back().end = t.now += 5'000;
      }
      t.wait_all();
    }));
    CHECK(t.report().claims.at(0).is_slowed);
    CHECK(!t.report().claims.at(0).untraced);
  }
  SECTION("not a GPU-bound loop's time") {
    t.print("mean: {:.5f} us", 1e3 * time_each(0.01));
    CHECK(!t.report().claims.at(0).untraced);
  }
  SECTION("and the program is not called launch-bound for it") {
    t.print("mean: {:.5f} us", 1e3 * time_each(0.0026));
    CHECK(t.findings().empty());
  }
}

}  // namespace
}  // namespace gputrace::test
