// The split, the rules that explain a right number, NVTX, and `gputrace clocks`.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome run_on_either(const std::string& command) {
  return Shell(Shell::Driver::either).run(command);
}

TEST_CASE("delays of known length are found in their parts of the split", "[driver]") {
  const Outcome outcome = run_on_either("traced advice_scenarios known_delays");
  const auto& timer = outcome.report["timers"].at(0);
  const auto& split = timer["split"];
  const auto injected = [&](const char* name) {
    return Approx(outcome.printed(name) / 1e6).epsilon(0.1);
  };
  CHECK(split["host_ms"] == injected("sleep"));
  CHECK(split["allocation_ms"] == injected("allocation"));
  CHECK(split["jit_ms"] == injected("jit"));
  CHECK(split["kernels_ms"] == Approx(30).epsilon(0.01));
  double sum = 0;
  for (const double part : split) sum += part;
  CHECK(timer["reported_ms"] == Approx(sum));
}

TEST_CASE("a context that is created inside a printed timer is a warning", "[driver]") {
  const Outcome outcome = run_on_either("traced advice_scenarios starts_inside_timer");
  REQUIRE(outcome.verdicts() == Strings{"cold-start"});
  CHECK(outcome.objections() == Strings{"cold-start warning"});
  CHECK(has(outcome.err, "context creation"));
}

TEST_CASE("allocation in a loop is named, with its remedy", "[driver]") {
  const Outcome outcome = run_on_either("traced -v advice_scenarios allocates_in_loop");
  CHECK(outcome.verdicts() == Strings{"ok"});
  CHECK(has(outcome.err, "[launch-bound]"));
  CHECK(has(outcome.err, "move the allocation out of the loop"));
}

TEST_CASE("a kernel's time from events around no kernel is a warning") {
  const auto findings = [](const std::string& label) {
    return run_on_fake("LABEL='" + label + "' traced advice_scenarios times_nothing").findings();
  };
  CHECK(findings("kernel time") == Strings{"empty-timer warning"});
  CHECK(findings("empty kernel timer") == Strings{"empty-timer note"});
  CHECK(findings("pause") == Strings{"empty-timer note"});
}

TEST_CASE("NVTX ranges name timers, and have their own GPU times", "[driver]") {
  const Outcome outcome = run_on_either("traced advice_scenarios in_ranges");
  CHECK(outcome.out == run_on_either("advice_scenarios in_ranges").out);
  CHECK(outcome.report["timers"].at(0)["name"] == "stép");
  const auto& ranges = outcome.report["ranges"];
  REQUIRE(ranges.size() == 3);
  CHECK(ranges[0]["name"] == "all");
  CHECK(ranges[0]["gpu_total_ms"] == Approx(35).epsilon(0.01));
  CHECK(ranges[1]["count"] == 3);
  CHECK(ranges[1]["gpu_median_ms"] == Approx(10).epsilon(0.01));
  CHECK(ranges[2]["name"] == "tail");
  CHECK(ranges[2]["gpu_total_ms"] == Approx(5).epsilon(0.01));
}

TEST_CASE("throttling, other processes and blocking launches are noted") {
  const auto [setting, words] = GENERATE(table<std::string, std::string>({
      {"FAKE_NVML=hot", "temperature"},
      {"FAKE_NVML=shared", "while the timers ran: 2"},
      {"CUDA_LAUNCH_BLOCKING=1", "CUDA_LAUNCH_BLOCKING is set"},
  }));
  const Outcome outcome = run_on_either(setting + " traced -v advice_scenarios runs_for_a_second");
  CHECK(outcome.findings() == Strings{"unstable-conditions note"});
  CHECK(has(outcome.err, words));
}

TEST_CASE("the conditions are read from NVML", "[driver]") {
  const Outcome outcome = run_on_either("traced advice_scenarios runs_for_a_second");
  REQUIRE(outcome.report["conditions"]["known"] == true);
  CHECK(outcome.report["conditions"]["lowest_sm_mhz"] > 100);
  CHECK(outcome.report["conditions"]["other_processes"] == 0);
}

TEST_CASE("without NVML the conditions are unknown, which is no gap") {
  const Outcome outcome =
      run_on_either("FAKE_NVML=broken traced --verbose advice_scenarios runs_for_a_second");
  CHECK(outcome.report["conditions"]["known"] == false);
  CHECK(outcome.report["conditions"]["other_processes"].is_null());
  CHECK(has(outcome.err, "unknown: NVML did not start"));
  CHECK(outcome.gaps().empty());
}

TEST_CASE("without a device, clocks shows the host's and says why it stops") {
  const Outcome outcome =
      run_on_either("FAKE_NO_DEVICE=1 OCL_ICD_VENDORS=tmp gputrace clocks --json report.json");
  CHECK(outcome.status == 0);
  CHECK(has(outcome.out, "steady_clock"));
  CHECK(has(outcome.out, "No CUDA device was measured: cuInit returned cudaErrorNoDevice"));
  CHECK(has(outcome.out, "No OpenCL device was measured"));
  CHECK(outcome.report["host"].at(2)["resolution_ns"] == 1000);
  CHECK(outcome.report["cuda"].empty());
}

TEST_CASE("clocks gives the resolution of OpenCL's devices") {
  const Outcome outcome = Shell().run("gputrace clocks --json report.json");
  CHECK(outcome.report["opencl"].at(0)["resolution_ns"] >= 1);
  CHECK(has(outcome.out, "Shortest kernel within 5%"));
}

TEST_CASE("clocks measures every SM of a GPU", "[.gpu]") {
  const auto device = Shell().run("gputrace clocks --json report.json").report["cuda"].at(0);
  CHECK(device["clock64"]["sms"].size() == device["sm_count"]);
  CHECK(device["clock64"]["hz"] > 1e8);
  CHECK(device["globaltimer"]["tick_ns"] > 0);
  CHECK(device["methods"].at(0)["error_ns"] > device["methods"].at(1)["error_ns"]);
}

TEST_CASE("each sample of advice gets it, and its fix does not", "[.gpu]") {
  const auto [sample, advice] = GENERATE(table<std::string, std::string>({
      {"cold_start", "cold-start"},
      {"too_short", "too-short"},
      {"launch_bound", "move the allocation out of the loop"},
  }));
  CAPTURE(sample);
  const auto findings = [](const std::string& command) {
    return run_on_either("traced sample_" + command).report["findings"].dump();
  };
  CHECK(has(findings(sample), advice));
  CHECK_FALSE(has(findings(sample + " fixed"), advice));
}

}  // namespace
}  // namespace gputrace::test
