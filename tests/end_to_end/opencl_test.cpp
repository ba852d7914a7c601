// The whole product against a real OpenCL runtime: PoCL, or a GPU's.
#include <set>

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome run(const std::string& command) { return Shell().run(command); }

TEST_CASE("each OpenCL sample shows its findings, and its fix shows none", "[opencl]") {
  const auto [sample, findings] = GENERATE(table<std::string, Strings>({
      {"event_not_ready", {"event-not-ready error"}},
      {"profiling_disabled", {"profiling-disabled error"}},
      {"host_timer_no_sync", {"host-timer-no-sync error"}},
      {"event_leak", {"printed-value-unexplained note", "event-leak note"}},
  }));
  CAPTURE(sample);
  const Outcome outcome = run("traced opencl_sample_" + sample);
  CHECK(outcome.without_advice() == findings);
  CHECK(outcome.gaps().empty());
  const Outcome fixed = run("traced opencl_sample_" + sample + " fixed");
  CHECK(fixed.without_advice().empty());
  CHECK(fixed.verdicts() == Strings{"ok"});
}

TEST_CASE("the true mean of a loop is the one that the program computes", "[opencl]") {
  const Outcome outcome = run("traced opencl_sample_event_leak fixed");
  const auto& timer = outcome.report["timers"].at(0);
  CHECK(timer["kind"] == "opencl-event");
  CHECK(timer["distribution"]["gpu_busy"]["mean_ms"] == Approx(outcome.printed("time:") / 1e6));
  CHECK(timer["distribution"]["gpu_busy"]["later"]["count"] == 99);
}

TEST_CASE("every way to wait for a command counts", "[opencl]") {
  const std::string way =
      GENERATE("by_blocking_read", "by_polling", "by_retrying", "by_callback", "on_another_thread",
               "through_wait_list", "through_barrier", "through_marker");
  CAPTURE(way);
  const Outcome outcome = run("traced opencl_scenarios waits_" + way);
  CHECK(outcome.without_advice().empty());
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(outcome.printed("took")));
}

TEST_CASE("OpenCL's mistakes get the rules of CUDA's, in OpenCL's words", "[opencl]") {
  const auto [scenario, finding, words] = GENERATE(table<std::string, std::string, std::string>({
      {"only_sleeps", "event-not-synchronized warning", "clWaitForEvents"},
      {"reads_back_out_of_order", "event-not-synchronized warning", "clWaitForEvents"},
      {"waits_for_another_queue", "event-not-synchronized warning", "clWaitForEvents"},
      {"is_held_by_user_event", "event-not-ready error", "clWaitForEvents"},
      {"reads_user_event", "event-invalid error", "user event"},
      {"inherits_work", "host-timer-inherits-work error", "clFinish"},
      {"launch_is_rejected", "launch-failed error", "CL_INVALID_WORK_DIMENSION"},
      {"build_fails", "launch-failed note", "CL_BUILD_PROGRAM_FAILURE"},
      {"command_fails", "launch-failed note", "a command failed"},
  }));
  CAPTURE(scenario);
  const Outcome outcome = run("traced opencl_scenarios " + scenario);
  CHECK(outcome.without_advice() == Strings{finding});
  CHECK(has(outcome.err, words));
  CHECK(outcome.gaps().empty());
}

TEST_CASE("a timer may run from one command to another", "[opencl]") {
  const Outcome outcome = run("traced opencl_scenarios spans_three_commands");
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["gpu_span_ms"] ==
        Approx(outcome.printed("took")).epsilon(0.001));
}

TEST_CASE("a set of events that is kept until exit is no leak", "[opencl]") {
  CHECK(run("traced opencl_scenarios keeps_a_set_of_events").findings().empty());
}

TEST_CASE("every kind of transfer is timed", "[opencl]") {
  const Outcome outcome = run("traced opencl_scenarios moves_data");
  std::set<std::string> names;
  for (const auto& copy : outcome.report["copies"]) names.insert(copy["name"].get<std::string>());
  CHECK(names == std::set<std::string>{"copy device to device", "copy device to host",
                                       "copy host to device", "fill", "map", "unmap"});
  CHECK(outcome.gaps().empty());
}

TEST_CASE("commands that are held back get their own times, once they have run", "[opencl]") {
  const Outcome outcome = run("traced opencl_scenarios long_queue_is_held");
  CHECK(outcome.report["kernels"].at(0)["count"] == 300);
  CHECK(outcome.report["kernels"][0]["min_ms"] > 0);
  CHECK(outcome.gaps().empty());
}

TEST_CASE("a command that is running at _exit gets its time", "[opencl]") {
  const Outcome outcome = run("traced opencl_scenarios leaves_work_running");
  CHECK(outcome.status == 7);
  CHECK(outcome.report["kernels"].at(0)["count"] == 2);
}

TEST_CASE("threads with queues of their own each keep their commands", "[opencl]") {
  const Outcome outcome = run("traced opencl_scenarios launches_from_threads");
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["count"] == 8 * 200);
  CHECK(outcome.gaps().empty());
}

TEST_CASE("an OpenCL program sees what it would see alone", "[opencl]") {
  const std::string command =
      GENERATE("opencl_views", "opencl_scenarios build_fails", "opencl_scenarios command_fails");
  const Outcome alone = run(command);
  REQUIRE(has(alone.out, "status"));
  CHECK(run("gputrace " + command).out == alone.out);
}

TEST_CASE("clinfo prints the same bytes") {
  // The memory that PoCL offers depends on what is free.
  const std::string limit = "POCL_MEMORY_LIMIT=1 ";
  const Outcome alone = run(limit + "clinfo");
  REQUIRE(has(alone.out, "Device Name"));
  CHECK(run(limit + "gputrace clinfo").out == alone.out);
}

TEST_CASE("without device times, OpenCL's order is still checked", "[opencl]") {
  const Outcome outcome = run("traced --no-cupti opencl_sample_host_timer_no_sync");
  CHECK(outcome.findings() == Strings{"host-timer-no-sync error"});
  CHECK(outcome.report["kernels"].empty());
  CHECK(outcome.gaps().empty());
}

TEST_CASE("a loader that is opened at run time is seen, and a missing one is named") {
  const std::string script = "traced python3 $BUILD/tests/python/opencl_by_dlopen.py ";
  CHECK(run(script + "libOpenCL.so.1").report["copies"].at(0)["name"] == "fill");
  const Outcome missing = run(script + "/missing/libOpenCL.so.1");
  CHECK(missing.status == 1);
  CHECK(missing.gaps() == Strings{"no-opencl"});
}

TEST_CASE("a loader without a platform is named") {
  const Outcome outcome = run("OCL_ICD_VENDORS=tmp traced opencl_sample_event_not_ready");
  CHECK(outcome.status == 1);
  CHECK(outcome.gaps() == Strings{"no-opencl"});
}

TEST_CASE("PyOpenCL gets its own lines and words") {
  const std::string script = "traced /usr/bin/python3 $BUILD/tests/python/opencl.py";
  const Outcome outcome = run(script);
  REQUIRE(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(outcome.report["findings"][0]["location"]["line"] == outcome.printed("line"));
  CHECK(has(outcome.err, "finish() on the queue"));
  CHECK(run(script + " fixed").verdicts() == Strings{"ok", "ok"});
}

TEST_CASE("an event's reference count is steady while another thread collects times", "[opencl]") {
  CHECK(Shell().run("traced opencl_scenarios counts_references_in_threads").out == "changes 0\n");
}

TEST_CASE("to look an unknown extension up is no gap", "[opencl]") {
  const Outcome outcome = Shell().run("traced opencl_scenarios looks_up_extension");
  CHECK(outcome.gaps().empty());
  CHECK(outcome.verdicts() == Strings{"ok"});
}

}  // namespace
}  // namespace gputrace::test
