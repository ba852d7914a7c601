// Reading the program's output changes nothing for the program or its reader.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("the relay passes on the same bytes") {
  const Outcome outcome =
      Shell().run("head -c 30000000 /dev/urandom >data; gputrace cat data | cmp - data");
  CHECK(outcome.status == 0);
}

TEST_CASE("stdout and stderr stay in order when they share a pipe, and apart when they do not") {
  const Shell shell;
  const std::string program = "gputrace sh -c 'for i in 1 2 3; do echo o$i; echo e$i >&2; done'";
  CHECK(shell.run(program + " 2>&1 | cat").out ==
        "o1\ne1\no2\ne2\no3\ne3\ngputrace: no GPU use was seen\n");
  CHECK(shell.run(program + " 2>/dev/null | cat").out == "o1\no2\no3\n");
}

TEST_CASE("a closed pipe still ends the program") {
  CHECK(Shell().run("gputrace yes | head -1; echo ${PIPESTATUS[0]}").out == "y\n141\n");
}

TEST_CASE("runs that share a pipe do not tear each other's lines") {
  const Outcome outcome = Shell().run(R"(export LD_LIBRARY_PATH=$BUILD/tests/fakes
      { for i in 1 2 3; do gputrace process_scenarios writes_lines & done; wait; } |
        awk '{ gsub(substr($0, 1, 1), "") } $0 == "" { ++whole } END { print whole }')");
  CHECK(outcome.out == "30000\n");
}

TEST_CASE("a pipe that the program closes ends at once") {
  const std::string wait =
      "; for i in $(seq 300); do [ -e ended ] && exit; sleep 0.01; done; touch late'";
  for (const std::string& command :
       {"gputrace sh -c 'exec >&-" + wait + " | { cat; touch ended; }",
        "gputrace sh -c 'exec 3>&-" + wait + " 3>&1 >/dev/null | { cat; touch ended; }",
        "{ yes; touch ended; } | gputrace sh -c 'exec <&-" + wait}) {
    CAPTURE(command);
    CHECK(Shell().run(command + "; ls ended late").out == "ended\n");
  }
}

TEST_CASE("numbers are read on a terminal, also from a shell that is run there") {
  const Outcome outcome =
      Shell(Shell::Driver::fake)
          .run(
              R"(script -qec "gputrace --json report.json bash --norc -ic 'host_scenarios by_chrono; exit'" /dev/null)");
  CHECK(outcome.findings() == Strings{"host-timer-no-sync error"});
  CHECK_FALSE(has(outcome.out, "job control"));
}

TEST_CASE("a file stays a file, and a full device stays full") {
  CHECK(Shell().run("gputrace test -f /dev/stdout").status == 0);
  CHECK(Shell().run("gputrace echo text >/dev/full").status == 1);
}

TEST_CASE("background children keep their output, and do not hold up the report") {
  const Outcome outcome = Shell().run(
      "{ gputrace sh -c '(until [ -e go ]; do sleep 0.01; done; echo late) &'; echo reported; "
      "touch go; } | cat");
  CHECK(outcome.out == "reported\nlate\n");
}

TEST_CASE("killing gputrace ends the program, and its children keep their output") {
  const char* const script = "(sleep 0.2; echo child) & kill -9 $PPID; sleep 0.1; echo survived";
  CHECK(Shell().run(std::string("gputrace sh -c '") + script + "' | cat").out == "child\n");
}

TEST_CASE("the relay works within a fixed memory limit, and keeps both ends of long output",
          "[unsanitized]") {
  const Shell shell(Shell::Driver::fake);
  CHECK(shell.run("ulimit -d 100000; gputrace head -c 1000000000 /dev/zero | wc -c").out ==
        "1000000000\n");
  for (const std::string target : {"| tail -1", ">log"}) {
    const Outcome outcome = shell.run(
        "traced sh -c 'host_scenarios by_chrono; yes filler | head -c 20000000; echo; "
        "host_scenarios inherits_warm_up' " +
        target);
    CHECK(outcome.findings() ==
          Strings{"host-timer-no-sync error", "host-timer-inherits-work error"});
  }
}

TEST_CASE("a terminal stays a terminal") {
  const std::string scenario =
      GENERATE("bytes", "size", "prompt", "interrupt", "curses", "suspend", "unstoppable",
               "stops_itself", "background", "modes_through_stdout", "keys_from_stderr", "shell",
               "python_prompt", "interrupt_under_timeout", "keys_under_timeout", "pipeline");
  const Outcome outcome = Shell().run(
      "PATH=$BUILD/bin:/usr/bin python3 $BUILD/tests/python/on_terminal.py " + scenario);
  CAPTURE(scenario, outcome.err);
  CHECK(outcome.out == "as expected\n");
}

TEST_CASE("a number in the middle of a long output is judged") {
  const std::string output = GENERATE(">log", "| cat >log");
  const Outcome outcome = Shell().run(
      "traced sh -c 'seq -f \"record %g\" 400000; opencl_sample_host_timer_no_sync; seq -f "
      "\"record %g\" 400000' " +
      output);
  REQUIRE(outcome.report["claims"].size() == 1);
  CHECK(outcome.report["claims"][0]["verdict"] == "refuted");
  CHECK(outcome.gaps().empty());
}

}  // namespace
}  // namespace gputrace::test
