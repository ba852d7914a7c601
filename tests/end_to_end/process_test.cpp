// Crashes, children, threads and a missing CUPTI: the program is unharmed and the report is honest.
#include <csignal>

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("a program that crashes gets its report, and gputrace ends as it did") {
  const auto [scenario, signal] = GENERATE(table<std::string, int>(
      {{"segfaults", SIGSEGV}, {"is_killed", SIGKILL}, {"aborts", SIGABRT}}));
  const Outcome outcome = run_on_fake("traced process_scenarios " + scenario + "; exit $?");
  CHECK(outcome.status == 128 + signal);
  CHECK(outcome.findings() == Strings{"event-not-ready error"});
  CHECK(outcome.gaps() == Strings{"gpu-times-missing"});
}

TEST_CASE("_exit loses neither the GPU times nor the warning") {
  const Outcome outcome = run_on_fake("traced process_scenarios exits_at_once");
  CHECK(outcome.status == 7);
  CHECK(outcome.report["findings"].at(0)["gpu_busy_ms"] == Approx(300));
  CHECK(has(outcome.err, "gputrace: warning:"));
}

TEST_CASE("a kernel that does not end cannot keep the program from ending") {
  const Outcome outcome = run_on_fake("traced process_scenarios leaves_endless_kernel");
  CHECK(outcome.status == 0);
  CHECK(outcome.gaps() == Strings{"gpu-times-missing"});
}

TEST_CASE("a forked child leaves its parent's trace alone") {
  const Outcome outcome = run_on_fake("traced process_scenarios forks");
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["kernels"].at(0)["count"] == 4);
}

TEST_CASE("children are followed, and their findings merged", "[native]") {
  const std::string command =
      GENERATE("process_scenarios forks_before_cuda",
               "sh -c 'event_scenarios not_ready & event_scenarios not_ready; wait'",
               "sh -c 'for i in 1 2; do env -i LD_LIBRARY_PATH=$LD_LIBRARY_PATH "
               "$BUILD/tests/event_scenarios not_ready; done'",
               "sh -c 'for i in 1 2; do LD_PRELOAD=libm.so.6 event_scenarios not_ready; done'");
  CAPTURE(command);
  const Outcome outcome = run_on_fake("traced " + command);
  REQUIRE(outcome.findings() == Strings{"event-not-ready error"});
  CHECK(outcome.report["findings"][0]["count"] == 2);
}

TEST_CASE("threads that come and go each keep their own work") {
  const Outcome outcome = run_on_fake("traced process_scenarios many_threads");
  CHECK(outcome.gaps().empty());
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["count"] == 128 * 20);
  CHECK(outcome.report["kernels"].at(0)["count"] == 128 * 22);
}

TEST_CASE("recording survives closed descriptors and a change of directory") {
  const Outcome outcome = run_on_fake("traced process_scenarios closes_everything");
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["timers"].at(0)["count"] == 2000);
}

TEST_CASE("when the trace cannot grow the program runs on, and no timer is called right") {
  const Outcome outcome = run_on_fake("traced process_scenarios has_no_room");
  CHECK(outcome.out == "finished\n");
  CHECK(outcome.gaps() == Strings{"calls-lost"});
  CHECK(outcome.verdicts() == Strings{"unverified"});
}

TEST_CASE("errno and exceptions are the program's own") {
  CHECK(run_on_fake("traced process_scenarios keeps_errno_and_throws").out == "caught\n");
}

TEST_CASE("without GPU times, order is still checked and the gap is named") {
  const auto [setting, gap] = GENERATE(table<std::string, std::string>({
      {"GPUTRACE_CUPTI=/nonexistent/libcupti.so", "no-cupti"},
      {"GPUTRACE_CUPTI=libm.so.6", "no-cupti"},
      {"FAKE_CUPTI=broken", "cupti-error"},
      {"FAKE_CUPTI=busy", "cupti-in-use"},
      {"FAKE_CUPTI=drops", "records-dropped"},
  }));
  const Outcome outcome = run_on_fake(setting + " traced event_scenarios only_sleeps");
  CHECK(outcome.status == 0);
  CHECK(outcome.gaps() == Strings{gap});
  CHECK(outcome.report["complete"] == false);
  CHECK(outcome.findings() == Strings{"event-not-synchronized warning"});
  CHECK(has(outcome.err, "remedy"));
}

TEST_CASE("kernels find their calls when CUPTI's clock runs at another rate") {
  const Outcome outcome = run_on_fake("FAKE_CUPTI=skewed traced event_scenarios waits_for_event");
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["timers"].at(0)["gpu_busy_ms"] == Approx(5).epsilon(0.005));
}

TEST_CASE("a program that uses the second version of CUPTI's API gets CUPTI, and keeps it") {
  const Outcome outcome = run_on_fake("traced profiler_scenarios uses_second_version");
  CHECK(outcome.out == "status 0\n");
  CHECK(outcome.gaps() == Strings{"cupti-in-use"});
}

TEST_CASE("under MIG the GPU's clocks count, and its other instances' processes do not") {
  const Outcome outcome = run_on_fake(
      "FAKE_NVML=split_and_limited traced --verbose advice_scenarios runs_for_a_second");
  CHECK(has(outcome.report.dump(), "board limit"));
  CHECK_FALSE(has(outcome.report.dump(), "while the timers ran: 2"));
}

TEST_CASE("what could not be observed is a gap") {
  CHECK(run_on_fake("traced loader_scenarios opens_missing_driver").gaps() == Strings{"no-driver"});
  CHECK(run_on_fake("traced process_scenarios launches_unseen").gaps() ==
        Strings{"unseen-launches"});
  CHECK(run_on_fake("traced static_program").gaps() == Strings{"not-observed"});
  const Outcome no_device =
      run_on_fake("FAKE_NO_DEVICE=1 traced process_scenarios only_starts_driver");
  CHECK(no_device.out == "cuInit 100\n");
  CHECK(no_device.gaps() == Strings{"no-driver"});
}

TEST_CASE("a bare run warns, says where its trace is, and can be reported") {
  const Shell shell(Shell::Driver::fake);
  const Outcome bare = shell.run(
      "cp $BUILD/tests/event_scenarios app; LD_PRELOAD=$BUILD/lib/libinterpose.so ./app not_ready");
  CHECK(has(bare.err, "gputrace: warning: cudaEventElapsedTime"));
  const std::size_t at = bare.err.find("gputrace report ");
  REQUIRE(at != std::string::npos);
  const std::string command = bare.err.substr(at, bare.err.size() - at - 1) + " --json report.json";

  const Outcome report = shell.run(command);
  CHECK(report.status == 0);
  CHECK(report.report["findings"].at(0)["location"]["line"] == bare.printed("line"));
  CHECK(report.report["findings"][0]["gpu_busy_ms"] == Approx(300));

  const Outcome rebuilt = shell.run("touch -d yesterday app; " + command);
  CHECK(rebuilt.gaps() == Strings{"binary-changed"});
  CHECK(rebuilt.report["findings"].at(0)["location"]["line"].is_null());

  const Outcome cut = shell.run("truncate -s 5000 tmp/*/*.raw; " + command);
  CHECK(cut.gaps().at(0) == "calls-lost");
  const Outcome foreign = shell.run("for f in tmp/*/*.raw; do echo text >$f; done; " + command);
  CHECK(foreign.status == 2);
  CHECK(has(foreign.err, "is not a gputrace file"));
}

TEST_CASE("a bare run of a program that uses no GPU leaves nothing", "[native]") {
  const Outcome outcome =
      run_on_fake("LD_PRELOAD=$BUILD/lib/libinterpose.so date >/dev/null; ls tmp");
  CHECK(outcome.out.empty());
  CHECK(outcome.err.empty());
}

TEST_CASE("a polling loop does not fill the trace") {
  const Outcome outcome = run_on_fake(
      "GPUTRACE_DIR=raw LD_PRELOAD=$BUILD/lib/libinterpose.so event_scenarios retries;"
      "echo bytes $(cat raw/*.raw | wc -c)");
  CHECK(outcome.printed("bytes") > 60'000);
  CHECK(outcome.printed("bytes") < 200'000);
}

TEST_CASE("after SIGKILL every call is in the trace, and the missing GPU times are counted") {
  const Outcome outcome = run_on_fake("traced process_scenarios is_killed_after_many_runs");
  CHECK(outcome.report["timers"].at(0)["count"] == 5000);
  CHECK(outcome.report["timers"].size() == 2);
  CHECK(outcome.report["kernels"].at(0)["count"] >= 5002);
  CHECK((outcome.report["kernels"][0]["count"] == 5003 ||
         has(outcome.err, "no GPU times for 1 of 5003")));
}

TEST_CASE("each program in a chain of execs is reported") {
  CHECK(run_on_fake("traced process_scenarios execs").verdicts() ==
        Strings{"event-not-ready", "ok"});
}

TEST_CASE("at the size limit recording stops, and the program runs on") {
  const Outcome outcome = run_on_fake(
      "traced --max-trace-size 1MB sh -c 'process_scenarios runs_many_times; echo bytes $(cat "
      "$GPUTRACE_DIR/*.raw | wc -c)'");
  CHECK(has(outcome.out, "finished\n"));
  CHECK(outcome.printed("bytes") > 0.9 * (1 << 20));
  CHECK(outcome.printed("bytes") < 1.1 * (1 << 20));
  CHECK(outcome.gaps() == Strings{"size-limit"});
  CHECK(outcome.verdicts() == Strings{"unverified"});
}

TEST_CASE("an error that came before the size limit is still reported") {
  const Outcome outcome =
      run_on_fake("traced --max-trace-size 1MB process_scenarios is_wrong_and_then_runs_on");
  CHECK(outcome.gaps() == Strings{"size-limit"});
  CHECK(outcome.objections() == Strings{"host-timer-no-sync error"});
}

TEST_CASE("a stripped program gets the same findings, by offset", "[native]") {
  const Outcome outcome =
      run_on_fake("strip -o app $BUILD/tests/event_scenarios; traced ./app not_ready");
  REQUIRE(outcome.findings() == Strings{"event-not-ready error"});
  CHECK(has(outcome.err, "error: app+0x"));
}

TEST_CASE("programs that are built with a sanitizer run as they do alone", "[native]") {
  const std::string sanitizer = GENERATE("address", "thread");
  CAPTURE(sanitizer);
  const Outcome outcome = run_on_fake("setarch -R gputrace --json report.json event_scenarios_" +
                                      sanitizer + " not_ready");
  CHECK(outcome.status == 0);
  REQUIRE(outcome.findings() == Strings{"event-not-ready error"});
  CHECK(outcome.report["findings"][0]["location"]["line"] == outcome.printed("line"));
  CHECK_FALSE(has(outcome.err, "Sanitizer"));
}

TEST_CASE("a plug-in that is unloaded and loaded again keeps its lines") {
  const Outcome outcome = run_on_fake("traced loader_scenarios reloads_plugin");
  REQUIRE(outcome.findings() == Strings{"event-not-ready error"});
  CHECK(outcome.report["findings"][0]["count"] == 2);
  CHECK(outcome.report["findings"][0]["location"]["line"] == outcome.printed("line"));
}

TEST_CASE("spaces and other letters in paths do no harm") {
  const Outcome outcome =
      run_on_fake(R"(mkdir "mön dossier"; cp $BUILD/tests/event_scenarios "mön dossier/程 序"
      TMPDIR="mön dossier" traced -o "mön dossier/é t" "mön dossier/程 序" not_ready)");
  CHECK(outcome.report["findings"].at(0)["location"]["line"] == outcome.printed("line"));
  CHECK(outcome.gaps().empty());
}

TEST_CASE("traces are readable by their owner only") {
  const Outcome outcome = run_on_fake(
      "umask 0; gputrace -o saved sh -c 'event_scenarios waits_for_event; stat -c %a "
      "$GPUTRACE_DIR $GPUTRACE_DIR/*.raw | sort -u'; stat -c %a saved");
  CHECK(outcome.out == "600\n700\n600\n");
}

}  // namespace
}  // namespace gputrace::test
