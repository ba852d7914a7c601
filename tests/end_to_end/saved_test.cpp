// Saved traces: of whole runs, of parts, of running jobs and of many ranks.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

constexpr const char* mpirun =
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca plm_rsh_agent false -n 4 ";

TEST_CASE("a saved trace gives the same reports without its program") {
  const Shell shell;
  const Outcome outcome = shell.run(R"(
      outputs() { echo --log-file $1.log --json $1.json --html $1.html --perfetto $1.pb --sarif $1.sarif --csv $1.csv --claims-csv $1.claims; }
      cp $BUILD/tests/opencl_job app; gputrace -o t $(outputs run) ./app 3000000 forget >/dev/null; rm app
      OCL_ICD_VENDORS=tmp gputrace report t $(outputs saved)
      for file in run.*; do cmp $file saved.${file#*.}; done; ls -d t* tmp/*)");
  CHECK(outcome.out == "t\ntmp\n");
  CHECK(has(read_file(shell.file("saved.log")), "[host-timer-no-sync]"));
}

TEST_CASE("of the output and the source, a saved trace keeps only what a report may need") {
  const Outcome outcome = Shell().run(
      "gputrace -o t sh -c 'echo my password; opencl_job 3000000 forget; echo and more' "
      ">/dev/null; zcat <t");
  CHECK(occurrences(outcome.out, "step took") == 12);
  CHECK_FALSE(has(outcome.out, "my password"));
  CHECK_FALSE(has(outcome.out, "and more"));
  CHECK(has(outcome.out, "s.launch();"));
  CHECK_FALSE(has(outcome.out, "usleep(10'000)"));
}

TEST_CASE("a trace of each released format opens whole") {
  const Shell shell;
  int traces = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "tests/traces")) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".gputrace") continue;
    const Outcome outcome =
        shell.run("gputrace report --json report.json --html page.html '" + path.string() + "'");
    const auto found = outcome.report.flatten();
    const auto expected =
        nlohmann::json::parse(read_file(path.replace_extension(".json"))).flatten();
    for (const auto& [key, value] : expected.items()) CHECK(found.at(key) == value);
    ++traces;
  }
  CHECK(traces >= 9);
}

TEST_CASE("traces of both formats can be merged and compared") {
  const Shell shell;
  const Outcome merged = shell.run(
      "mkdir job; cp $BUILD/tests/source/tests/traces/v[12]-h100.gputrace job; gputrace report job "
      "--json report.json");
  CHECK(merged.objections() == Strings(2, "event-not-ready error"));
  CHECK(merged.report["claims"].at(0)["timer"] == 1);
  const Outcome compared = shell.run("gputrace compare job/v1-h100.gputrace job/v2-h100.gputrace");
  CHECK(compared.status == 0);
  CHECK(has(compared.out, "only in old"));
  CHECK(has(compared.out, "only in new"));
}

TEST_CASE("only a trace is overwritten, and a trace only by a trace") {
  const auto [command, cause] = GENERATE(table<std::string, std::string>({
      {"gputrace -o notes touch ran", "notes exists and is not a trace"},
      {"ln -s notes link; gputrace -o link touch ran", "is not a trace"},
      {"gputrace -o /dev/null touch ran", "is not a trace"},
      {"gputrace -o no/folder touch ran", "cannot write no/folder"},
      {"gputrace report t --html t", "t is a trace"},
      {"gputrace --json a --csv a touch ran", "two purposes"},
      {"gputrace -o a --csv a touch ran", "two purposes"},
  }));
  CAPTURE(command);
  const Shell shell;
  const Outcome outcome = shell.run(
      "echo mine >notes; gputrace -o t true 2>/dev/null; gputrace -o t true 2>/dev/null || exit "
      "9;" +
      command);
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, cause));
  CHECK(read_file(shell.file("notes")) == "mine\n");
  CHECK_FALSE(exists(shell.file("ran")));
  CHECK(shell.run("gputrace report t").status == 0);
}

TEST_CASE("a trace that cannot be saved costs neither the old one nor the report",
          "[unsanitized]") {
  const Shell shell;
  const Outcome outcome = shell.run(
      "gputrace -o t true; cp t old; (ulimit -f 0; gputrace -o t true; echo status $?) 2>&1 | cat; "
      "cmp t old; ls t*");
  CHECK(has(outcome.out, "no GPU use was seen"));
  CHECK(has(outcome.out, "cannot write t: File too large\nstatus 125\nt\n\ntmp:\n"));
}

TEST_CASE("a damaged trace is refused with the cause, and a short one gives what is whole") {
  const Shell shell;
  REQUIRE(shell.run("gputrace -o t opencl_job 3000000 forget").status == 0);
  for (const auto& [damage, cause] : std::vector<std::pair<std::string, std::string>>{
           {"echo text >bad", "is not a gputrace trace"},
           {": >bad", "is not a gputrace trace"},
           {"cp t bad; printf xxxxxxxx | dd of=bad bs=1 seek=700 conv=notrunc 2>/dev/null",
            "is corrupt"},
           {R"(zcat <t | sed '1s/"version":[0-9]*/"version":99/' | gzip >bad)",
            "use a newer gputrace"}}) {
    const Outcome outcome = shell.run(damage + "; gputrace report bad");
    CHECK(outcome.status == 2);
    CHECK(has(outcome.err, cause));
  }
  const Outcome cut = shell.run("head -c -100 t >bad; gputrace report bad --json report.json");
  CHECK(cut.objections() == Strings{"host-timer-no-sync error"});
  CHECK(cut.gaps() == Strings{"trace-truncated"});
}

TEST_CASE("only the NVTX range that was asked for is recorded") {
  const Outcome outcome =
      Shell().run("traced --capture-range nvtx:fourth opencl_job 3000000 forget");
  CHECK(outcome.report["kernels"].at(0)["count"] == 3);
  CHECK(outcome.report["timers"].at(0)["count"] == 3);
  CHECK(outcome.objections().size() == 1);
  CHECK(outcome.report["partial"] == true);
  CHECK(outcome.gaps().empty());
}

TEST_CASE("timers that cross the edge of a recorded part are left out", "[driver]") {
  const Outcome outcome =
      Shell(Shell::Driver::either)
          .run("traced --capture-range cuda-profiler process_scenarios profiles_a_part");
  CHECK(outcome.report["kernels"].at(0)["count"] == 3);
  CHECK(outcome.findings().empty());
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["count"] == 1);
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(5).epsilon(0.01));
  CHECK(outcome.gaps().empty());
}

TEST_CASE("--delay and --duration choose a part by time") {
  const Shell shell;
  const std::string job = " sh -c 'opencl_job 1000; sleep 6; opencl_job 1000 forget'";
  CHECK(shell.run("traced --duration 5" + job).verdicts() == Strings{"ok"});
  CHECK(shell.run("traced --delay 5000ms" + job).report["kernels"].at(0)["count"] == 13);
  const Outcome late = shell.run("traced --delay 1h --fail-on error opencl_job 1000");
  CHECK(late.gaps() == Strings{"nothing-recorded"});
  CHECK(late.status == 1);
}

TEST_CASE("a job that is still running can be reported, by its trace or by a process") {
  const std::string output = GENERATE(">log", "> >(cat >log)");
  const Outcome outcome =
      Shell().run("gputrace -o t opencl_job 3000000 serve " + output + R"( 2>/dev/null & launcher=$!
      until grep -qs pid log; do sleep 0.1; done
      until gputrace report t --json report.json 2>&1 | grep -q ^error:; do sleep 0.2; done
      for pid in $launcher $(awk '/^pid/ { print $2 }' log); do gputrace report $pid 2>&1 | grep -c still-running; done
      touch stop; wait; gputrace report t 2>&1 | grep -c still-running)");
  CHECK(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(outcome.gaps().back() == "still-running");
  CHECK(outcome.out == "1\n1\n0\n");
}

TEST_CASE("what was recorded outlives a launcher that is killed") {
  const Outcome outcome = Shell().run(R"(gputrace -o t opencl_job 3000000 serve >log & launcher=$!
      until grep -qs pid log; do sleep 0.1; done; kill -KILL $launcher; touch stop
      gputrace report t --json report.json)");
  CHECK(outcome.report["timers"].at(0)["count"] == 12);
}

TEST_CASE("a finding of four ranks is shown once, with its ranks") {
  const std::string job =
      " sh -c 'opencl_job $((3000000 + 1000000 * OMPI_COMM_WORLD_RANK)) $([ $OMPI_COMM_WORLD_RANK "
      "= 2 ] || echo forget)'";
  const std::string command =
      GENERATE_COPY("traced " + (mpirun + job), mpirun + ("gputrace -o job" + job) +
                                                    "; gputrace report job --json report.json");
  CAPTURE(command);
  const Outcome outcome = Shell().run(command);
  REQUIRE(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(occurrences(outcome.err, "[host-timer-no-sync]") == 1);
  CHECK(has(outcome.err, "ranks     0-1, 3\n"));
  CHECK(has(outcome.err, "GPU busy, by rank"));
  CHECK(outcome.report["timers"].at(0)["ranks"].size() == 4);
  CHECK(outcome.report["kernels"].at(0)["count"] == 4 * 13);
  CHECK(outcome.gaps().empty());
}

TEST_CASE("ranks name their files, and a missing one is a gap") {
  const Outcome outcome = Shell().run(R"(for rank in 0 2; do
      SLURM_PROCID=$rank SLURM_STEP_NUM_TASKS=3 gputrace -o job --csv t.csv opencl_job 1000 >/dev/null; done
      ls job/$(uname -n)-rank{0,2}.gputrace t.rank{0,2}.csv && gputrace report job --json report.json)");
  CHECK(outcome.gaps() == Strings{"ranks-missing"});
}

}  // namespace
}  // namespace gputrace::test
