// The real libraries and launcher on host timers.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome trace_host(const std::string& scenario, const std::string& flags = "") {
  return Shell(Shell::Driver::either).run("traced " + flags + " host_scenarios " + scenario);
}

TEST_CASE("a printed timer that does not wait is an error, on any clock", "[driver]") {
  const std::string scenario =
      GENERATE("by_chrono", "by_openmp", "by_gettimeofday", "by_timespec_get");
  const Outcome outcome = trace_host(scenario);
  CAPTURE(scenario, outcome.out);
  REQUIRE(outcome.findings() == Strings{"host-timer-no-sync error"});
  const auto& finding = outcome.report["findings"][0];
  CHECK(finding["location"]["line"] == outcome.printed("line"));
  CHECK(finding["gpu_busy_ms"] == Approx(200).epsilon(0.01));
  CHECK(finding["reported_ms"] == Approx(outcome.printed("kernel:")).margin(0.001));
  CHECK(has(outcome.out, finding["printed"].get<std::string>()));
  CHECK(outcome.report["timers"][0]["kind"] == "host-clock");
}

TEST_CASE("printed numbers are read from a file, a pipe and /dev/null, but not with --no-capture") {
  const Shell shell(Shell::Driver::fake);
  for (const std::string target : {"| cat", ">/dev/null", ">>log", "2>&1 | cat"}) {
    CHECK(shell.run("seq 9 >log; traced host_scenarios by_chrono " + target).findings() ==
          Strings{"host-timer-no-sync error"});
  }
  CHECK(trace_host("by_chrono", "--no-capture").findings() ==
        Strings{"host-timer-no-sync warning"});
}

TEST_CASE("each fault of a host timer gets its own rule", "[driver]") {
  const auto [scenario, finding] = GENERATE(table<std::string, std::string>({
      {"prints_only_throughput", "host-timer-no-sync error"},
      {"launches_from_workers", "host-timer-no-sync error"},
      {"inherits_warm_up", "host-timer-inherits-work error"},
      {"wrong_unit", "wrong-unit error"},
  }));
  CAPTURE(scenario);
  CHECK(trace_host(scenario).findings() == Strings{finding});
  CHECK(trace_host(scenario, "--no-cupti").findings() == Strings{finding});
}

TEST_CASE("a timing macro is a timer, at the line that uses it", "[driver]") {
  const auto [scenario, severity, runs] =
      GENERATE(table<std::string, std::string, int>({{"macro_in_a_loop", "error", 5},
                                                     {"macro_unprinted", "warning", 1},
                                                     {"macro_with_warm_up", "warning", 3}}));
  const Outcome outcome = trace_host(scenario);
  CAPTURE(scenario, outcome.err);
  REQUIRE(outcome.findings() == Strings{"host-timer-no-sync " + severity});
  CHECK(outcome.report["findings"][0]["count"] == runs);
  CHECK(outcome.report["findings"][0]["location"]["line"] == outcome.printed("line"));
}

TEST_CASE("all paths through a recursion share their stacks", "[native]") {
  const std::string program =
      GENERATE("host_scenarios times_leaves_of_a_tree",
               "/usr/bin/python3 $BUILD/tests/python/scenarios.py times_leaves_of_a_tree");
  const Outcome outcome =
      Shell(Shell::Driver::fake).run("traced -o t " + program + "; echo bytes $(zcat <t | wc -c)");
  CAPTURE(program);
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["count"] == 1000);
  CHECK(outcome.printed("bytes") < 150'000);
}

TEST_CASE("clock() misses the time that the host sleeps") {
  CHECK(trace_host("by_cpu_clock").findings() == Strings{"cpu-clock error"});
}

TEST_CASE("timers on getrusage and times are judged by the value that they print") {
  const auto [scenario, verdict] = GENERATE(table<std::string, std::string>({
      {"by_getrusage", "cpu-clock"},
      {"by_cpu_ticks", "cpu-clock"},
      {"by_wall_ticks", "ok"},
      {"by_wall_ticks_without_waiting", "host-timer-no-sync"},
  }));
  const Outcome outcome = trace_host(scenario);
  CAPTURE(scenario, outcome.out, outcome.err);
  REQUIRE(outcome.verdicts() == Strings{verdict});
  CHECK(outcome.report["timers"][0]["count"] == 1);
}

TEST_CASE("the reads of two timers are not paired across them", "[driver]") {
  const Outcome outcome = trace_host("two_unprinted_timers");
  REQUIRE(outcome.verdicts() == Strings{"ok", "ok"});
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(5).epsilon(0.02));
  CHECK(outcome.report["timers"][1]["gpu_busy_ms"] == Approx(10).epsilon(0.02));
}

TEST_CASE("logs, progress, timeouts and heartbeats are no timers", "[driver]") {
  const std::string scenario = GENERATE(
      "logs_dates", "logs_clock_values", "logs_stamps", "logs_running_total", "shows_progress",
      "waits_with_timeouts", "has_heartbeat_thread", "stamps_on_one_line", "measures_memory");
  const Outcome outcome = trace_host(scenario);
  CAPTURE(scenario, outcome.out, outcome.err);
  CHECK(outcome.verdicts().empty());
  CHECK(outcome.report["used_gpu"] == true);
}

TEST_CASE("the clock hooks are safe in signal handlers, under jemalloc and before constructors",
          "[native]") {
  const Shell shell(Shell::Driver::fake);
  CHECK(shell.run("gputrace clock_scenarios reads_in_signal_handlers").out == "finished\n");
  CHECK(shell.run("gputrace clock_scenarios keeps_results_and_errno").out == "finished\n");
  const Outcome jemalloc = shell.run(
      "gputrace sh -c 'LD_PRELOAD=$LD_PRELOAD:libjemalloc.so.2 clock_scenarios "
      "allocates_in_threads'");
  CHECK(jemalloc.out == "finished\n");
  CHECK_FALSE(has(jemalloc.err, "cannot be preloaded"));
  CHECK(
      shell.run("gputrace sh -c 'LD_PRELOAD=$LD_PRELOAD:$BUILD/tests/libearly_reader.so /bin/true'")
          .out == "early reads work\n");
}

TEST_CASE("millions of clock reads add little trace, and the last one can still start a timer") {
  const Shell shell(Shell::Driver::fake);
  const double bytes = shell
                           .run(
                               "GPUTRACE_DIR=raw LD_PRELOAD=$BUILD/lib/libinterpose.so "
                               "clock_scenarios spins_then_times;"
                               "echo bytes $(cat raw/*.raw | wc -c)")
                           .printed("bytes");
  CHECK(bytes > 60'000);
  CHECK(bytes < 1'000'000);
  const Outcome outcome = shell.run("traced clock_scenarios spins_then_times");
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["reported_ms"] == Approx(std::stod(outcome.out)).margin(1e-4));
}

TEST_CASE("a program that uses CUPTI gets all its records, and gputrace gets CUPTI back",
          "[driver]") {
  const std::string scenario = GENERATE("registers_once", "subscribes_first_and_finalizes");
  CAPTURE(scenario);
  const Outcome outcome = Shell(Shell::Driver::either).run("traced profiler_scenarios " + scenario);
  CHECK(outcome.printed("kernels") == 6);
  CHECK(outcome.gaps() == Strings{"cupti-in-use"});
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(5).epsilon(0.02));
}

TEST_CASE("under another CUDA tool, CUPTI is left alone") {
  const Outcome outcome = Shell(Shell::Driver::fake)
                              .run("CUDA_INJECTION64_PATH=tool.so traced host_scenarios by_chrono");
  CHECK(outcome.gaps() == Strings{"cupti-in-use"});
  CHECK(outcome.findings() == Strings{"host-timer-no-sync error"});
}

}  // namespace
}  // namespace gputrace::test
