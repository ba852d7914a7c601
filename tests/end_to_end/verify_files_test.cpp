// What `gputrace verify` does to the user's files.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

/// Makes the file `job`, which prints a wrong time, keeps it in $MS, and runs the script.
std::string job_with(const std::string& script) {
  return "cat >job <<'END'\nset -e; MS=$(host_scenarios by_chrono); echo $MS >&2\n" + script +
         "\nEND\n";
}

TEST_CASE("each run starts from the same files, and they end as after one run", "[native]") {
  const std::string script = GENERATE(
      "echo row >>data/rows", "mv data/rows data/older; echo new >data/rows",
      "rm data/$(ls data | grep in | head -n 1)", "mv data old; mkdir data; echo new >data/rows",
      "test -e data/done || { echo row >>data/metrics; touch data/done; }",
      "rm -r data; mkdir data; echo new >data/rows", "mkdir data/out; ln -s out data/latest",
      "sed -i s/one/onne/ data/rows", "gzip data/rows",
      "python3 -c 'import sqlite3; d = sqlite3.connect(\"data/db\"); "
      "d.execute(\"create table t(x)\"); d.commit()'");
  CAPTURE(script);
  const std::string set_up =
      "mkdir -p data/empty; echo one >data/rows; echo 1 >data/in1; echo 2 >data/in2\n"
      "echo 'find data old 2>&1 | sort | xargs; grep -rsh . data old | sort | xargs' >show\n" +
      job_with("sh show >&3; " + script);
  const std::string once = run_on_fake(set_up + "sh job 3>/dev/null; sh show").out;
  const Outcome outcome = run_on_fake(
      set_up +
      "gputrace verify --json report.json sh job 3>&1 >/dev/null | sort -u | wc -l; sh show");
  INFO(outcome.err);
  CHECK(outcome.out == "2\n" + once);
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["reruns"]["with_waits"] == 1);
}

TEST_CASE("a file that is open before the program starts gets one run's rows") {
  CHECK(run_on_fake(job_with("echo row >&3") + "gputrace verify sh job 3>>rows; cat rows").out ==
        "row\n");
}

TEST_CASE("another job's rows stay, and the report names their file") {
  const Outcome outcome =
      run_on_fake(job_with("echo mine >>rows; echo >ask; read -r _ <answer") + R"(
      mkfifo ask answer
      for i in 1 2 3 4 5; do read -r _ <ask; echo other >>rows; echo >answer; done &
      gputrace verify --json report.json sh job; xargs <rows)");
  CHECK(outcome.out == "mine other other other other other\n");
  CHECK(outcome.gaps() == Strings{"files-changed"});
  CHECK(has(outcome.err, "rows changed during a later run"));
}

TEST_CASE("nothing is lost if gputrace is killed in a later run") {
  const Outcome outcome = run_on_fake(job_with(R"(
      if [ "$LSAN_OPTIONS" ]; then rm rows; echo half >table; echo $$ >pid; exec sleep 100; fi
      echo first >>rows)") + R"(
      mkfifo pid; echo old | tee rows >table; unset LSAN_OPTIONS
      gputrace verify sh job & read -r program <pid; kill -KILL $!; wait
      while [[ -e /proc/$program/fd/0 ]]; do sleep 0.02; done; cat rows table)");
  CHECK(outcome.out == "old\nfirst\nold\n");
}

TEST_CASE("where no run can be isolated, verify refuses, and --in-place names what it changes",
          "[native]") {
  // A process can have only one tracer, so an isolated run cannot isolate another.
  const Outcome outcome = run_on_fake(job_with(R"(
      [ -z "$LSAN_OPTIONS" ] || gputrace verify echo ran 2>&3 >&3 || echo status $? >&3)") +
                                      "unset LSAN_OPTIONS; gputrace verify sh job 3>&1 | cat");
  CHECK(has(outcome.out, "add --in-place"));
  CHECK(has(outcome.out, "status 2"));
  CHECK_FALSE(has(outcome.out, "ran\n"));

  const Outcome in_place =
      run_on_fake(job_with("echo again $MS >>rows") +
                  "gputrace verify --in-place --json report.json sh job; wc -l <rows");
  CHECK(in_place.out == "3\n");
  CHECK(in_place.gaps() == Strings{"files-changed"});
}

}  // namespace
}  // namespace gputrace::test
