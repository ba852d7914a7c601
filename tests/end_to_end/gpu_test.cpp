// The CUDA runtime and the samples. These need a GPU.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome trace_on_gpu(const std::string& command) { return Shell().run("traced " + command); }

TEST_CASE("the runtime is seen however it is linked", "[.gpu]") {
  const std::string program = GENERATE("runtime_static", "runtime_shared", "runtime_per_thread");
  const Outcome outcome = trace_on_gpu(program + " not_ready");
  REQUIRE(outcome.without_advice() == Strings{"event-not-ready error"});
  const auto& finding = outcome.report["findings"][0];
  CHECK(finding["location"]["line"] == outcome.printed("line"));
  CHECK(finding["gpu_busy_ms"] == Approx(20).epsilon(0.01));
  CHECK(outcome.report["kernels"].at(0)["name"] == "spin_for(double)");
}

TEST_CASE("a per-thread default stream does not order other streams", "[.gpu]") {
  CHECK(trace_on_gpu("runtime_static events_on_blocking_stream").verdicts() == Strings{"ok"});
  const Outcome outcome = trace_on_gpu("runtime_per_thread events_on_blocking_stream");
  CHECK(outcome.without_advice() == Strings{"wrong-stream error"});
  const int launch_line = static_cast<int>(outcome.printed("line"));
  CHECK(has(outcome.err, "submitted at line " + std::to_string(launch_line)));
}

TEST_CASE("a plain build for the wrong architecture gets launch-failed in its function", "[.gpu]") {
  const Outcome outcome = trace_on_gpu("runtime_wrong_architecture events_on_blocking_stream");
  REQUIRE(outcome.without_advice() == Strings{"launch-failed error"});
  CHECK(outcome.report["findings"][0]["location"]["function"] == "events_on_blocking_stream()");
}

TEST_CASE("a kernel that faults gets launch-failed and nothing else", "[.gpu]") {
  CHECK(trace_on_gpu("runtime_static faults").without_advice() == Strings{"launch-failed error"});
}

TEST_CASE("recording goes on after cudaDeviceReset", "[.gpu]") {
  const Outcome outcome = trace_on_gpu("runtime_static resets_between_timers");
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["timers"][0]["count"] == 2);
}

TEST_CASE("calls that wait because of the memory involved are known to", "[.gpu]") {
  const std::string scenario =
      GENERATE("copy_from_pinned", "copy_from_managed", "copy_rows_to_pinned",
               "async_copy_between_hosts", "memset_pinned", "free_pinned");
  CAPTURE(scenario);
  const Outcome outcome = trace_on_gpu("runtime_static " + scenario);
  CHECK(outcome.printed("waited") == 1);
  CHECK(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.gaps().empty());
}

TEST_CASE("each sample shows its finding, and its fix shows none", "[.gpu]") {
  const auto [sample, finding] = GENERATE(table<std::string, std::string>({
      {"event_not_ready", "event-not-ready error"},
      {"event_not_synchronized", "event-not-synchronized warning"},
      {"event_invalid", "event-invalid error"},
      {"event_order", "event-order error"},
      {"wrong_stream", "wrong-stream error"},
      {"launch_failed", "launch-failed error"},
      {"empty_timer", "empty-timer note"},
      {"host_timer_no_sync", "host-timer-no-sync error"},
      {"host_timer_inherits_work", "host-timer-inherits-work error"},
      {"cpu_clock", "cpu-clock error"},
      {"wrong_unit", "wrong-unit error"},
      {"printed_value_unexplained", "printed-value-unexplained note"},
      {"wrong_arithmetic", "wrong-arithmetic error"},
      {"escaped_work", "escaped-work error"},
      {"uneven_work", "uneven-work warning"},
      {"impossible_rate", "impossible-rate error"},
      {"wrong_count", "wrong-count error"},
      {"wrong_average", "wrong-average warning"},
      {"unfair_comparison", "unfair-comparison warning"},
  }));
  CAPTURE(sample);
  CHECK(trace_on_gpu("sample_" + sample).without_advice() == Strings{finding});
  const Outcome fixed = trace_on_gpu("sample_" + sample + " fixed");
  CHECK(fixed.without_advice().empty());
  CHECK(fixed.verdicts() == Strings{"ok"});
}

TEST_CASE("a copy from pageable memory gets a note, and is a hidden wait", "[.gpu]") {
  const Outcome outcome = trace_on_gpu("--lines sample_pageable_copies");
  CHECK(std::ranges::count(outcome.findings(), "pageable-copies note") == 1);
  CHECK(occurrences(outcome.err, "1 wait: a copy from pageable memory") == 2);
  CHECK_FALSE(has(trace_on_gpu("sample_pageable_copies fixed").err, "[pageable-copies]"));
}

}  // namespace
}  // namespace gputrace::test
