// The real libraries and launcher on loops that are long enough to be sampled.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome trace_loop(const std::string& scenario, const std::string& flags = "") {
  return Shell(Shell::Driver::either)
      .run("FAKE_CUPTI_LOG=1 traced " + flags + " sampling_scenarios " + scenario);
}

bool was_detached(const Outcome& outcome) { return has(outcome.err, "CUPTI is finalized"); }

TEST_CASE(
    "a sampled loop's launches are all counted, and CUPTI is detached only where that is safe",
    "[driver]") {
  const auto [scenario, is_safe] = GENERATE(
      table<std::string, bool>({{"passes", true}, {"threads", false}, {"graph_first", false}}));
  const Outcome outcome = trace_loop(scenario);
  CAPTURE(scenario, outcome.err);
  const auto& kernel = outcome.report["kernels"].at(0);
  CHECK(kernel["count"] == outcome.printed("launches"));
  CHECK(kernel["measured"] >= 20'000);
  CHECK(kernel["gpu_estimated"] == true);
  CHECK(outcome.gaps().empty());
  CHECK(outcome.objections().empty());
  if (!on_real_gpu()) CHECK(was_detached(outcome) == is_safe);
}

TEST_CASE("a device that is reset while CUPTI is paused is measured again", "[driver]") {
  const Outcome outcome = trace_loop("reset_between_loops");
  CHECK(outcome.report["kernels"].at(0)["gpu_estimated"] == true);
  CHECK(outcome.gaps().empty());
}

TEST_CASE("CUPTI is paused and detached only in the versions where that is safe") {
  const auto [version, scenario, pauses, detaches] =
      GENERATE(table<std::string, std::string, bool, bool>({{"22", "passes", false, false},
                                                            {"28", "passes", false, true},
                                                            {"130000", "threads", false, false},
                                                            {"130100", "passes", true, false}}));
  CAPTURE(version);
  const Outcome outcome = run_on_fake("FAKE_CUPTI_VERSION=" + version +
                                      " FAKE_CUPTI_LOG=1 traced sampling_scenarios " + scenario);
  CHECK(outcome.report["kernels"].at(0)["gpu_estimated"] == (pauses || detaches));
  CHECK(outcome.gaps().empty());
  CHECK(has(outcome.err, "kernels are disabled") == pauses);
  CHECK(was_detached(outcome) == detaches);
}

TEST_CASE("a short loop, a GPU-bound one and any with --every-kernel are measured in full",
          "[driver]") {
  const auto [scenario, flags] = GENERATE(
      table<std::string, std::string>({{"just_too_short", ""},
                                       {"gpu_bound", ""},
                                       {"untimed_loop_then_one_kernel", "--every-kernel"}}));
  CAPTURE(scenario);
  const auto kernel = trace_loop(scenario, flags).report["kernels"].at(0);
  CHECK(kernel["measured"] == kernel["count"]);
  CHECK(kernel["gpu_estimated"] == false);
}

TEST_CASE("a round of a sampled loop that lacks its wait is refuted", "[driver]") {
  const Outcome outcome = trace_loop("late_round_unwaited");
  CHECK(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(outcome.report["claims"].at(0)["corrected"] > 40);
}

TEST_CASE("what follows a sampled loop is measured and judged", "[driver]") {
  const auto [scenario, objections] =
      GENERATE(table<std::string, Strings>({{"late_bug", {"host-timer-no-sync error"}},
                                            {"next_benchmark", {}},
                                            {"untimed_loop_then_one_kernel", {}}}));
  const Outcome outcome = trace_loop(scenario);
  CAPTURE(scenario, outcome.err);
  CHECK(outcome.objections() == objections);
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["kernels"].at(0)["gpu_estimated"] == true);
  CHECK(outcome.report["kernels"][0]["max_ms"] == Approx(50).epsilon(0.1));
}

TEST_CASE("a kernel that no switch could be made for is a gap") {
  const Outcome outcome = run_on_fake("traced sampling_scenarios odd_kernel_in_a_pass");
  CHECK(outcome.gaps() == Strings{"gpu-times-missing"});
  CHECK(has(outcome.err, "run with --every-kernel"));
}

TEST_CASE("a saved trace of a sampled loop gives the same estimates") {
  const Shell shell(Shell::Driver::fake);
  const Outcome live = shell.run("traced -o saved sampling_scenarios untimed_loop_then_one_kernel");
  REQUIRE(live.report["kernels"].at(0)["gpu_estimated"] == true);
  CHECK(shell.run("gputrace report saved --json report.json").report["kernels"] ==
        live.report["kernels"]);
}

TEST_CASE("a long OpenCL loop is sampled, and a kernel after it is measured", "[opencl][native]") {
  const Outcome outcome = Shell().run("traced opencl_scenarios long_loop");
  CAPTURE(outcome.err);
  const auto& kernel = outcome.report["kernels"].at(0);
  CHECK(kernel["count"] == outcome.printed("launches"));
  CHECK(kernel["gpu_estimated"] == true);
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["timers"].at(0)["gpu_estimated"] == false);
}

}  // namespace
}  // namespace gputrace::test
