// The real libraries and launcher on event timers. These also run on a GPU, which keeps the fake
// driver honest.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome trace_events(const std::string& scenario, const std::string& flags = "") {
  return Shell(Shell::Driver::either).run("traced " + flags + " event_scenarios " + scenario);
}

double busy_ms(const Outcome& outcome, std::size_t timer = 0) {
  return outcome.report["timers"].at(timer)["gpu_busy_ms"];
}

TEST_CASE("the 0.00000 ms bug is found at its line, with the true time", "[driver]") {
  const Outcome outcome = trace_events("not_ready");
  CHECK(has(outcome.out, "0.00000ms"));
  REQUIRE(outcome.findings() == Strings{"event-not-ready error"});
  const auto& finding = outcome.report["findings"][0];
  CHECK(finding["location"]["line"] == outcome.printed("line"));
  CHECK(finding["location"]["file"].get<std::string>().ends_with("/event_scenarios.cpp"));
  CHECK(finding["reported_ms"].is_null());
  CHECK(finding["gpu_busy_ms"] == Approx(300).epsilon(0.01));
  CHECK(has(finding["fix"].get<std::string>(), "cuEventSynchronize"));
  CHECK(outcome.report["complete"] == true);
  CHECK(outcome.err.ends_with("gputrace: the printed number is wrong\n"));
  CHECK(outcome.report["claims"].at(0)["corrected"] ==
        Approx(outcome.report["timers"][0]["gpu_span_ms"].get<double>()));
}

TEST_CASE("--no-cupti finds the same bug, with no GPU times", "[driver]") {
  const Outcome outcome = trace_events("not_ready", "--no-cupti");
  REQUIRE(outcome.findings() == Strings{"event-not-ready error"});
  CHECK(outcome.report["findings"][0]["gpu_busy_ms"].is_null());
  CHECK(outcome.report["kernels"].empty());
}

TEST_CASE("a failed read warns once, while the program runs", "[driver]") {
  const Outcome outcome = trace_events("not_ready_in_loop");
  const char* const warning = "gputrace: warning: cudaEventElapsedTime returned cudaErrorNotReady";
  CHECK(occurrences(outcome.err, warning) == 1);
  CHECK(outcome.err.find(warning) < outcome.err.find("loop is over"));
  REQUIRE(outcome.findings() == Strings{"event-not-ready error"});
  CHECK(outcome.report["findings"][0]["count"] == 3);
}

TEST_CASE("work that is running when its context ends is still measured", "[driver]") {
  CHECK(busy_ms(trace_events("not_ready_then_reset")) == Approx(300).epsilon(0.01));
}

TEST_CASE("every way of waiting is accepted", "[driver]") {
  const std::string scenario =
      GENERATE("retries", "waits_for_event", "waits_for_stream", "waits_for_context", "polls_event",
               "polls_stream", "downloads", "downloads_to_pageable_memory", "uploads", "frees",
               "waits_in_another_thread", "waits_for_callback", "events_inside_graph");
  CAPTURE(scenario);
  const Outcome outcome = trace_events(scenario);
  CHECK(outcome.findings().empty());
  CHECK(outcome.gaps().empty());
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(busy_ms(outcome) == Approx(5).epsilon(0.02));
  CHECK_FALSE(has(outcome.err, "warning"));
}

TEST_CASE("a call that does not wait leaves the timer right by luck", "[driver]") {
  const std::string scenario =
      GENERATE("only_sleeps", "copies_on_device", "sets_memory", "waits_for_another_stream");
  CAPTURE(scenario);
  CHECK(trace_events(scenario).findings() == Strings{"event-not-synchronized warning"});
}

TEST_CASE("plain, Ex, cooperative and graph launches are joined to their kernels", "[driver]") {
  const Outcome outcome = trace_events("every_kind_of_launch");
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.gaps().empty());
  CHECK(busy_ms(outcome) == Approx(10).epsilon(0.02));
  const auto& kernel = outcome.report["kernels"].at(0);
  CHECK(kernel["name"] == "spin");
  CHECK(kernel["count"] == 7);
  CHECK(kernel["median_ms"] == Approx(2).epsilon(0.02));
}

TEST_CASE("copies are summed by direction", "[driver]") {
  CHECK(trace_events("downloads").report["copies"].at(0)["name"] == "copy device to host");
}

TEST_CASE("captured events, empty graphs and rejected launches are told apart", "[driver]") {
  const Outcome captured = trace_events("events_captured");
  CHECK(captured.findings() == Strings{"event-invalid error"});
  CHECK(has(captured.err, "under graph capture"));
  CHECK(trace_events("empty_graph").findings() == Strings{"escaped-work warning"});
  CHECK(trace_events("rejected_launch").findings() == Strings{"launch-failed error"});
}

TEST_CASE("a timer helper is located at its callers, inlined or not", "[driver]") {
  const std::string program = GENERATE("event_scenarios", "event_scenarios_unoptimized");
  const Outcome outcome =
      Shell(Shell::Driver::either).run("traced " + program + " one_helper_two_timers");
  REQUIRE(outcome.verdicts() == Strings{"ok", "ok"});
  CHECK(outcome.report["timers"][0]["location"]["line"] == outcome.printed("line"));
  CHECK(busy_ms(outcome, 1) == Approx(4).epsilon(0.02));
}

TEST_CASE("without debug information the function is named, and without symbols the offset",
          "[native]") {
  const Shell shell(Shell::Driver::fake);
  const Outcome plain = shell.run(
      "strip -g -o plain $BUILD/tests/event_scenarios_unoptimized; traced ./plain not_ready");
  const auto& location = plain.report["findings"].at(0)["location"];
  CHECK(location["function"] == "not_ready()");
  CHECK(location["line"].is_null());
  CHECK(has(plain.err, "-g"));

  const Outcome stripped = shell.run("strip plain; traced ./plain one_helper_two_timers");
  CHECK(stripped.verdicts() == Strings{"ok", "ok"});
  CHECK(has(stripped.err, "plain+0x"));
}

}  // namespace
}  // namespace gputrace::test
