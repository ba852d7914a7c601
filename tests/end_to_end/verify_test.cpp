// `gputrace verify`.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

using Driver = Shell::Driver;

/// The scenarios count their runs in this pipe.
const std::string with_counter = "mkfifo runs; exec 9<>runs; ";

Outcome verify(const std::string& arguments, Driver driver = Driver::fake) {
  return Shell(driver).run(with_counter + "gputrace verify --json report.json " + arguments);
}

/// A busy machine can only add to a kernel's length.
bool is_about(const nlohmann::json& number, double ms) {
  return number.is_number() && number >= 0.98 * ms && number <= 1.9 * ms;
}

TEST_CASE("the program itself prints the true number, and its output is shown once", "[driver]") {
  const Outcome outcome = verify("--fail-on error verify_scenarios unwaited", Driver::either);
  CHECK(outcome.status == 1);
  CHECK(occurrences(outcome.out, "frames/s") == 1);
  CHECK(outcome.err.starts_with("gputrace: verify will run the program up to 5 times"));
  const auto& rate = outcome.claim("frames/s");
  CHECK(rate["verdict"] == "refuted");
  CHECK(is_about(4000 / rate["rerun"].get<double>(), 40));
  CHECK(is_about(4000 / rate["corrected"].get<double>(), 40));
  CHECK(rate["alone"] > 400);
  CHECK(has(outcome.err, "times too high"));
  const auto& good = outcome.claim("good");
  CHECK(good["verdict"] == "confirmed");
  CHECK(is_about(good["alone"], 30));
  CHECK(is_about(good["rerun"], 30));
}

TEST_CASE("a wait is added wherever one is missing", "[driver]") {
  const std::string scenario = GENERATE(
      "inherits", "unwaited_warm_up", "event_read_early", "stopped_by_a_thread_without_context",
      "launched_on_another_threads_default_stream", "stream_destroyed");
  CAPTURE(scenario);
  const Outcome outcome = verify("verify_scenarios " + scenario, Driver::either);
  CHECK(outcome.claim("took")["verdict"] == "refuted");
  CHECK(is_about(outcome.claim("took")["rerun"], 40));
  CHECK(outcome.gaps().empty());
}

TEST_CASE("a wait covers a context that is not the current one", "[.gpu]") {
  CHECK(
      is_about(verify("verify_runtime other_context", Driver::system).claim("took")["rerun"], 40));
}

TEST_CASE("a program that lacks no wait is run again only alone") {
  const Outcome outcome =
      verify("--repeat 2 --patch p verify_scenarios right; echo >&9; head -n 1 <&9");
  CHECK(outcome.out.ends_with("\nxxx\n"));
  CHECK(outcome.claim("good")["verdict"] == "confirmed");
  CHECK(outcome.claim("good")["rerun"].is_null());
  CHECK(outcome.report["reruns"] ==
        nlohmann::json{
            {"alone", 2}, {"with_waits", 0}, {"cold_cache", 0}, {"replayed", 0}, {"inspected", 0}});
  CHECK(has(outcome.err, "p is empty"));
}

TEST_CASE("the run alone has the environment that gputrace was given") {
  const Outcome outcome = Shell(Driver::fake).run(R"(
      sh -c 'env | grep -v ^_= | sort' >before; mkfifo runs; exec 9<>runs
      gputrace verify -q sh -c 'echo START >&3; env | grep -v ^_= | sort >&3; verify_scenarios right' \
        3>&1 >/dev/null | tac | sed '/^START$/,$d' | tac | diff before - | grep '^[<>]')");
  CHECK(outcome.out == "> LSAN_OPTIONS=detect_leaks=0\n");
}

TEST_CASE("a number that no arithmetic ties to its timer is refuted by moving") {
  const Outcome outcome = verify("--fail-on error verify_scenarios odd_formulas");
  CHECK(outcome.status == 1);
  CHECK(outcome.claim("adjusted")["verdict"] == "refuted");
  CHECK(outcome.claim("adjusted")["rerun"] > 62);
  CHECK(is_about(200 / outcome.claim("speedup")["rerun"].get<double>(), 39.5));
  CHECK(outcome.report["claims"].size() == 2);
  CHECK(outcome.report["claim_counts"]["refuted"] == 2);
}

TEST_CASE("noise refutes nothing") {
  const Outcome outcome = verify("verify_scenarios noisy");
  CHECK(has(outcome.err, "run 5 of at most 5"));
  CHECK(outcome.claim("remote")["verdict"] == "unchecked");
  CHECK(has(outcome.err, "--repeat"));
  CHECK(outcome.claim("took")["verdict"] == "refuted");
}

TEST_CASE("no wait is added under capture", "[driver]") {
  const Outcome outcome = verify("verify_scenarios stops_under_capture", Driver::either);
  CHECK(outcome.status == 0);
  CHECK(outcome.gaps() == Strings{"wait-dropped"});
  CHECK(outcome.claim("took")["rerun"].is_null());
}

void check_only_gate_is_dropped(const Outcome& outcome, const std::string& other) {
  CHECK(outcome.gaps() == Strings{"wait-dropped"});
  CHECK(has(outcome.err, "timed out"));
  CHECK(outcome.claim("gated")["rerun"].is_null());
  CHECK(outcome.claim(other)["rerun"] > 2 * outcome.claim(other)["alone"].get<double>());
}

TEST_CASE("a wait for a queue that is blocked on purpose is dropped", "[opencl]") {
  check_only_gate_is_dropped(verify("opencl_gated", Driver::system), "free");
}

TEST_CASE("a wait for a stream that is blocked on purpose is dropped", "[.gpu]") {
  check_only_gate_is_dropped(verify("verify_scenarios blocked_on_purpose", Driver::system), "took");
}

TEST_CASE("an OpenCL timestamp gets a wait, and the report says why there is no patch",
          "[opencl]") {
  const Outcome outcome = verify("--patch p opencl_sample_event_not_ready", Driver::system);
  CHECK(outcome.report["claims"].at(0)["rerun"] > 1);
  CHECK(has(outcome.err, "must name its queue"));
}

TEST_CASE("result files are judged in every run, and end as the traced run left them") {
  const Shell shell(Driver::fake);
  const Outcome outcome = shell.run(R"(printf 'name,time_ms\nold,1.5\n' >table.csv
      gputrace verify --json report.json verify_scenarios result_files; ls logs | wc -l)");
  CHECK(outcome.out == "1\n");
  const auto& row = outcome.claim("blur");
  CHECK(is_about(row["rerun"], 40));
  const std::string table = read_file(shell.file("table.csv"));
  CHECK(occurrences(table, "\n") == 3);
  REQUIRE(table.starts_with("name,time_ms\nold,1.5\nblur,"));
  CHECK(std::stod(table.substr(table.rfind(',') + 1)) == Approx(row["value"].get<double>()));
  CHECK(outcome.gaps().empty());
  CHECK(outcome.claim("frames_per_s")["alone"] ==
        Approx(4000 / row["alone"].get<double>()).epsilon(0.001));
}

TEST_CASE("each run gets the same input") {
  const std::string command = GENERATE(
      "{ yes 0.001 | head -n 20000; sleep 0.1; echo 20; } | verify", "echo 40 >in; verify <in");
  const Outcome outcome =
      Shell(Driver::fake)
          .run("verify() { gputrace verify --json report.json verify_scenarios reads_length; }; " +
               command);
  CHECK(is_about(outcome.claim("took")["rerun"], 40));
}

TEST_CASE("input that never ends holds nothing up") {
  const Outcome outcome =
      Shell(Driver::fake).run("yes | gputrace verify --json report.json verify_scenarios unwaited");
  CHECK(outcome.report["reruns"]["with_waits"] == 1);
}

TEST_CASE("a terminal is refused only if the program reads it") {
  const Outcome outcome = Shell(Driver::fake).run(R"(mkfifo keys; exec 3<>keys; export NO_COLOR=1
      script -qec 'gputrace verify verify_scenarios reads_length; echo status $?
                   gputrace verify verify_scenarios unwaited; echo status $?' /dev/null <keys)");
  CHECK(has(outcome.out, "add </dev/null\r\nstatus 2"));
  CHECK(has(outcome.out, "1 of 2 printed numbers is wrong\r\nstatus 0"));
}

TEST_CASE("a run that fails gives its status and no verdict, and the first results stay",
          "[native]") {
  const Shell shell(Driver::fake);
  const Outcome outcome =
      shell.run(with_counter + "gputrace verify --json report.json verify_scenarios fails_later");
  CHECK(outcome.status == 7);
  CHECK(outcome.gaps() == Strings{"rerun-failed"});
  CHECK(has(outcome.err, "status 7 in the run with its timers' true lengths"));
  CHECK(has(outcome.err, "out of luck"));
  CHECK(outcome.claim("took")["verdict"] == "refuted");
  CHECK(outcome.claim("took")["rerun"].is_null());
  CHECK(read_file(shell.file("result.txt")).starts_with("run 0"));
  CHECK(verify("false").gaps() == Strings{"rerun-failed"});
}

TEST_CASE("a run that prints something else gives no verdict") {
  const Outcome outcome = verify("--fail-on error verify_scenarios differs_later");
  CHECK(outcome.gaps() == Strings(3, "rerun-differs"));
  CHECK(outcome.claim("took")["basis"] == "value");
  CHECK(outcome.claim("took")["rerun"].is_null());
}

TEST_CASE("Ctrl-C in a later run ends its processes, and leaves the first results and a report") {
  const Shell shell(Driver::fake);
  const Outcome outcome = shell.run(with_counter + R"(set -m; mkfifo pid
      gputrace verify --json report.json sh -c 'verify_scenarios hangs_later; true' >/dev/null &
      read -r program <pid; kill -INT $!; wait $!; echo $?
      while [[ -e /proc/$program/fd/0 ]]; do sleep 0.02; done; ls tmp; echo >&9; head -n 1 <&9)");
  CHECK(outcome.out == "130\nxx\n");
  CHECK(read_file(shell.file("result.txt")).starts_with("run 0"));
  CHECK(outcome.gaps().at(0) == "rerun-failed");
}

TEST_CASE("a program may take its time over a signal") {
  const auto [signal, status] = GENERATE(table<std::string, int>({{"INT", 130}, {"USR1", 0}}));
  const Shell shell;
  const Outcome outcome = shell.run(
      R"(set -m; gputrace verify sh -c 'trap "sleep 1; echo whole >saved; exit" INT USR1
           touch ready; while :; do sleep 0.05; done' &
         until [ -e ready ]; do sleep 0.01; done; kill -)" +
      signal + " $!; wait $!");
  CHECK(read_file(shell.file("saved")) == "whole\n");
  CHECK(outcome.status == status);
}

TEST_CASE("verify takes no more of its input than one run reads") {
  const auto [reading, left] = GENERATE(table<std::string, std::string>(
      {{":", "1\n2\n3\n"}, {"read -r line; [ $line = 1 ] || exit 9", "2\n3\n"}}));
  const std::string source = GENERATE("seq 3 | ", "seq 3 >in; exec <in; ");
  const Outcome outcome = Shell(Driver::fake)
                              .run(source + "{ gputrace verify --json report.json sh -c '" +
                                   reading + "; verify_scenarios unwaited' >/dev/null; cat; }");
  CHECK(outcome.out == left);
  CHECK(outcome.gaps().empty());
}

TEST_CASE("a wait that only luck made up for is found by the run alone", "[driver]") {
  const Outcome outcome = verify("--fail-on error verify_scenarios lucky_at_first", Driver::either);
  CHECK(outcome.status == 1);
  CHECK(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(outcome.claim("took")["verdict"] == "refuted");
  CHECK(is_about(outcome.claim("took")["corrected"], 40));
}

TEST_CASE("a ratio is as wrong as a side that was right only by luck") {
  const Outcome outcome = verify("verify_scenarios lucky_side");
  CHECK(outcome.claim("mine")["verdict"] == "refuted");
  CHECK(outcome.claim("theirs")["verdict"] == "confirmed");
  CHECK(outcome.claim("speedup")["verdict"] == "refuted");
}

TEST_CASE("a number is not confirmed if the run alone prints less than its kernels took") {
  const Outcome outcome = verify("verify_scenarios works_less_later");
  CHECK(outcome.claim("took")["verdict"] == "unchecked");
  CHECK(outcome.objections().empty());
}

TEST_CASE("a cold cache is tried outside each timer") {
  const Outcome outcome = verify("--cold-cache --repeat 2 verify_scenarios warm_cache");
  CHECK(is_about(outcome.claim("host")["cold_cache"], 60));
  CHECK(outcome.claim("copy")["cold_cache"] == Approx(60).epsilon(0.2));
  CHECK(outcome.claim("copy")["verdict"] == "confirmed");
  // The fake's memory moves 1,000 GB/s.
  CHECK(outcome.report["claims"].at(2)["verdict"] == "doubtful");
  CHECK(outcome.objections() == Strings{"warm-cache warning"});
  CHECK(outcome.claim("total")["cold_cache"].is_null());
}

TEST_CASE("the cache that is flushed is that of the timer's device") {
  const Outcome outcome = run_on_fake(
      "FAKE_TWO_DEVICES=1 gputrace verify --cold-cache --json report.json verify_scenarios "
      "times_a_device_that_is_not_current");
  CHECK(outcome.claim("copy")["cold_cache"] == Approx(60).epsilon(0.2));
}

TEST_CASE("the sample with a warm cache is slower with a cold one, and its fix is not", "[.gpu]") {
  const auto is_found = [](const std::string& arguments) {
    return has(verify("--cold-cache sample_warm_cache" + arguments, Driver::system).err,
               "[warm-cache]");
  };
  CHECK(is_found(""));
  CHECK_FALSE(is_found(" fixed"));
}

TEST_CASE("a saved trace of verify gives the same reports") {
  const Outcome outcome = Shell(Driver::fake).run(R"(
      outputs() { echo --log-file $1.log --json $1.json --html $1.html --claims-csv $1.csv; }
      gputrace verify --cold-cache -o t $(outputs run) verify_scenarios unwaited >/dev/null
      gputrace report t $(outputs saved); for file in run.*; do cmp $file saved.${file#*.}; done
      grep -c 'With waits  Cold cache' saved.log; head -n 1 saved.csv)");
  CHECK(outcome.out.starts_with("1\n"));
  CHECK(has(outcome.out, ",alone,rerun,cold_cache,untraced,basis,formula,"));
}

TEST_CASE("a suppressed finding gets no wait") {
  const Outcome outcome =
      Shell(Driver::fake)
          .run(
              "echo 'host-timer-no-sync:*' >s; gputrace verify --json report.json --fail-on error "
              "--suppressions s verify_scenarios unwaited");
  CHECK(outcome.status == 0);
  CHECK(outcome.report["reruns"]["with_waits"] == 0);
}

TEST_CASE("a plain run that lacks a wait names the verify command") {
  const Shell shell(Driver::fake);
  const std::string told = shell.run("gputrace verify_scenarios unwaited --key hunter2").err;
  CHECK(has(told, "gputrace verify --patch waits.diff -- verify_scenarios ARGUMENTS\n"));
  CHECK_FALSE(has(told, "hunter2"));
  CHECK_FALSE(has(shell.run("gputrace verify_scenarios right").err, "verify "));
}

TEST_CASE("verify refuses what it cannot do") {
  const auto [command, cause] = GENERATE(table<std::string, std::string>(
      {{"gputrace verify", "takes a program"},
       {"gputrace verify --repeat 0 true", "from 1 to 100"},
       {"gputrace verify --no-capture true", "does not apply to verify"},
       {"gputrace --patch p true", "does not apply to a run"},
       {"RANK=0 WORLD_SIZE=2 gputrace verify true", "in front of mpirun"}}));
  const Outcome outcome = Shell().run(command);
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, cause));
}

TEST_CASE("a package's timer that the traced run cannot find is refuted by experiment",
          "[native]") {
  const Outcome outcome = Shell(Driver::fake).run(R"sh(
      mkdir -p site-packages/torch; cp $BUILD/tests/python/spinning.py site-packages/torch/__init__.py
      cat >site-packages/meter.py <<END
import time
def score(step):
    start = time.perf_counter()
    step()
    return (time.perf_counter() - start) ** 0.5
END
      echo 'import meter, torch; print(f"GPU time {meter.score(lambda: torch.spin(40)):.9f} s")' >main.py
      export PYTHONPATH=$PWD/site-packages
      gputrace verify --repeat 5 --json report.json --patch p /usr/bin/python3 main.py; cat p)sh");
  CHECK(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(is_about(outcome.claim("GPU time")["rerun"], 0.2));
  CHECK(outcome.claim("GPU time")["verdict"] == "refuted");
  CHECK(has(outcome.out, "lambda: (torch.spin(40), torch.cuda.synchronize())[0]"));
  CHECK_FALSE(has(outcome.out, "meter.py"));
}

TEST_CASE("a patched Python program prints what verify said it would", "[native]") {
  const Outcome outcome = Shell(Driver::fake).run(R"(
      mkdir -p site-packages/torch; cp $BUILD/tests/python/spinning.py site-packages/torch/__init__.py
      export PYTHONPATH=$PWD/site-packages; sed 's/$/\r/' $BUILD/tests/python/timed.py >'my timed.py'; cp my*.py before
      gputrace verify --patch p --sarif report.json /usr/bin/python3 'my timed.py' >/dev/null
      cmp before my*.py && git apply --check p 2>/dev/null && patch -s -p1 <p && ! grep -v $'\r$' my*.py &&
      gputrace --fail-on unchecked /usr/bin/python3 'my timed.py')");
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  for (const char* label : {"decorated", "step", "lambda"})
    CHECK(is_about(outcome.printed(label), 40));
  const auto& change =
      outcome.report["runs"][0]["results"].at(0)["fixes"].at(0)["artifactChanges"].at(0);
  CHECK(change["artifactLocation"]["uri"] == "my%20timed.py");
  CHECK(change["replacements"].at(0)["deletedRegion"]["startLine"] == 15);
  CHECK(change["replacements"].at(0)["insertedContent"]["text"] ==
        "        th.cuda.synchronize()\r\n");
}

TEST_CASE("a SARIF fix ends within a last line that has no line break", "[native]") {
  const Outcome outcome = run_on_fake(R"sh(
      mkdir -p site-packages/torch; cp $BUILD/tests/python/spinning.py site-packages/torch/__init__.py
      printf 'import timeit, torch\nprint(timeit.timeit(lambda: torch.spin(40), number=1), "s")' >main.py
      PYTHONPATH=site-packages gputrace verify --patch p --sarif report.json /usr/bin/python3 main.py)sh");
  const auto& fix = outcome.report["runs"][0]["results"].at(0)["fixes"].at(0);
  CHECK(fix["artifactChanges"].at(0)["replacements"].at(0)["deletedRegion"] ==
        nlohmann::json{{"startLine", 2}, {"startColumn", 1}, {"endLine", 2}});
}

}  // namespace
}  // namespace gputrace::test
