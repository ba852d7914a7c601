// Claims in the files that a program writes.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

/// `script` has the milliseconds of a timer that does not wait in $MS.
Outcome run_with(const std::string& script, const std::string& before = "",
                 const std::string& options = "") {
  return Shell(Shell::Driver::fake)
      .run("cat >job <<'END'\nMS=$(host_scenarios by_chrono | sed -n 's/kernel: //; s/ ms//p')\n" +
           script + "\nEND\n" + before + "\ntraced " + options + " sh job");
}

Strings claims_of(const Outcome& outcome) {
  Strings found;
  for (const auto& claim : outcome.report["claims"])
    found.push_back(claim["source"].get<std::string>() + ' ' + claim["verdict"].get<std::string>());
  return found;
}

TEST_CASE("a number is judged in a result file of any common kind") {
  const std::string format = GENERATE(
      R"(name,time_ms\r\nblur,%s\r\n)", R"(name;time (ms)\nblur;%s\n)", R"(name\tms\nblur\t%s)",
      R"([{"latency_ms": null, "n": 4096}, {"latency_ms": %s}])", R"(blur:\n  latency_ms: %s\n)",
      R"(| name | time [ms] |\n|---|---|\n| blur | %s |\n)", R"({"broken": [, "time_ms": %s)");
  CHECK(claims_of(run_with("printf '" + format + "' $MS >result")) == Strings{"result refuted"});
}

TEST_CASE("a row of Google Benchmark's file keeps its name, however long") {
  const Outcome outcome = Shell(Shell::Driver::fake)
                              .run(
                                  "traced google_benchmark fixed --benchmark_out=r.csv "
                                  "--benchmark_out_format=csv >/dev/null");
  CHECK(has(outcome.report["claims"].back()["line"].get<std::string>(), "spin/50/iterations:3"));
}

TEST_CASE("a draft is followed to its final name") {
  CHECK(claims_of(run_with("echo $MS ms >.draft; mv .draft result")) == Strings{"result refuted"});
}

TEST_CASE("of a table that grows, only this run's rows are judged, under its heading") {
  const Outcome outcome =
      run_with("echo b,$MS >>result", "printf 'name,time_ms\\na,17.5\\n' >result");
  REQUIRE(claims_of(outcome) == Strings{"result refuted"});
  CHECK(outcome.report["claims"][0]["unit"] == "ms");
}

TEST_CASE("a line that is both printed and written is one claim") {
  CHECK(claims_of(run_with("echo kernel $MS ms | tee result")) == Strings{"stdout refuted"});
}

TEST_CASE("what the program only reads, or what is no result, stays out of the trace") {
  const Outcome outcome = run_with(R"(
      cat old >/dev/null; echo secret 1234.5 >data; mkdir .cache; echo secret $MS ms >.cache/tuned
      printf 'secret %s ms\0' $MS >binary; echo secret $MS ms >gone; rm gone; mkfifo gone
      echo kernel $MS ms >result)",
                                   "echo secret 12.5 ms >old; trap 'zcat <t' EXIT", "-o t");
  CHECK(claims_of(outcome) == Strings{"result refuted"});
  CHECK(has(outcome.out, "kernel "));
  CHECK_FALSE(has(outcome.out, "secret"));
}

TEST_CASE("of a result file, only the timings and their labels reach a report or a trace") {
  const std::string script = GENERATE(
      R"(printf '{"args": {"login": "PRIVATE", "pin": 8642013}, "latency_ms": %s}' $MS)",
      R"(printf '{\n "time_unit": "ms",\n "user": "PRIVATE",\n "pin": 8642013,\n "time_ms": %s\n}' $MS)",
      R"(echo "user=PRIVATE pin=8642013 step took $MS ms for PRIVATE@example.org")",
      R"(echo "{'login': 'PRIVATE', 'time_ms': $MS}")",
      R"(printf 'op,user,time_ms,pin\nblur,PRIVATE,%s,8642013\n' $MS)",
      R"(printf 'op    user     time (ms)\nblur  PRIVATE  %s\n' $MS)",
      R"(echo "loaded 8642013 rows of PRIVATE"; echo "took $MS ms")",
      R"((echo name,admission_time; seq -f PRIVATE%g,13:15 500) >data; echo "took $MS ms")");
  const std::string command = GENERATE("gputrace", "gputrace verify");
  CAPTURE(script, command);
  const Outcome outcome = run_on_fake(
      "cat >job <<'END'\nMS=$(host_scenarios by_chrono | sed -n 's/kernel: //; s/ ms//p')\n{ " +
      script + "\n} >result\nEND\n" + command +
      " --json report.json -o t --html h --sarif s --csv c --claims-csv d sh job 2>&1\n"
      "cat report.json h s c d; zcat <t");
  CHECK(claims_of(outcome) == Strings{"result refuted"});
  CHECK_FALSE(has(outcome.out, "PRIVATE"));
  CHECK_FALSE(has(outcome.out, "8642013"));
}

TEST_CASE("a simulation's time column, and the keys after a unit in JSON, are no claims") {
  const Outcome outcome = run_with(R"(
      (echo time_s,x; seq -f %.3f,1 0 0.001 0.1) >data
      printf '{\n "time_unit": "ms",\n "index": 0,\n "real_time": %s\n}\n' $MS >result)");
  CHECK(claims_of(outcome) == Strings{"result refuted"});
}

TEST_CASE("a credential that the program prints stays out of reports and traces") {
  const Outcome outcome = run_with("echo api_key=made_up_key took $MS ms >&2",
                                   "trap 'cat report.json; zcat <t' EXIT", "-o t");
  CHECK(claims_of(outcome) == Strings{"stderr refuted"});
  CHECK_FALSE(has(outcome.out, "made_up_key"));
}

TEST_CASE("--no-capture switches result files off") {
  const Outcome outcome = run_with("echo $MS ms >result", "", "--no-capture");
  CHECK(outcome.verdicts() == Strings{"host-timer-no-sync"});
  CHECK(claims_of(outcome).empty());
}

TEST_CASE("a huge result file is a named gap, and huge data is none") {
  const Outcome outcome =
      run_with("yes 1.5 ms | head -c 17M >huge; yes 1.5 | head -c 17M >data; echo $MS ms >result");
  CHECK(claims_of(outcome) == Strings{"result refuted"});
  REQUIRE(outcome.gaps() == Strings{"result-file-limit"});
  CHECK(has(outcome.err, "huge may hold timings"));
}

TEST_CASE("files are opened with the mode, the descriptor and the errors that they have alone") {
  const std::string command = R"(/usr/bin/python3 -c '
import os
file = os.open("new", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o640)
print(file, oct(os.fstat(file).st_mode), os.open("new", os.O_RDONLY))
for call in (lambda: open("no/new", "w"), lambda: os.rename("none", "new")):
    try: call()
    except OSError as error: print(error.errno)')";
  const std::string alone = Shell().run("umask 0; " + command).out;
  CHECK(has(alone, " 0o100640 "));
  CHECK(Shell().run("umask 0; gputrace " + command).out == alone);
}

}  // namespace
}  // namespace gputrace::test
