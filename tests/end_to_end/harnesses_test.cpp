// Timers that are not two clock reads in the user's own function.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

const std::string in_python = R"(
    mkdir site-packages; cp $BUILD/tests/python/stopwatch.py site-packages
    cp $BUILD/tests/python/scenarios.py $BUILD/tests/python/harnesses.py .
    export PYTHONPATH=$PWD/site-packages
    )";

Strings verdicts_on_claims(const Outcome& outcome) {
  Strings found;
  for (const auto& claim : outcome.report["claims"]) found.push_back(claim["verdict"]);
  return found;
}

TEST_CASE("a harness's number is judged, and the fix names a line where a wait cures it") {
  const auto [scenario, place] = GENERATE(table<std::string, std::string>(
      {{"by_timeit", "after"}, {"by_with_block", "before"}, {"by_package", "after"}}));
  const std::string command = in_python + "traced /usr/bin/python3 harnesses.py " + scenario;
  const Outcome outcome = Shell(Shell::Driver::fake).run(command);
  REQUIRE(verdicts_on_claims(outcome) == Strings{"refuted"});
  const auto& finding = outcome.report["findings"].at(0);
  CHECK(finding["location"]["function"] == scenario);
  CHECK(has(finding["fix"].get<std::string>(),
            place + " line " + std::to_string(static_cast<int>(outcome.printed("line")))));

  const Outcome fixed = Shell(Shell::Driver::fake).run(command + " fixed");
  CHECK(verdicts_on_claims(fixed) == Strings{"confirmed"});
  CHECK(fixed.objections().empty());
}

TEST_CASE("a package's unprinted timer counts only with --user-code, which a trace remembers") {
  const Shell shell(Shell::Driver::fake);
  const std::string program = " /usr/bin/python3 harnesses.py by_package_unprinted";
  CHECK(shell.run(in_python + "traced -o plain" + program).verdicts().empty());
  const Outcome later = shell.run(
      "gputrace report --user-code other --user-code 'stop*.py' --json report.json plain");
  REQUIRE(later.objections() == Strings{"host-timer-no-sync warning"});
  CHECK(later.report["findings"][0]["location"]["function"] == "measure");
  CHECK(shell
            .run("PYTHONPATH=$PWD/site-packages gputrace -o own --user-code site-packages" +
                 program + "; gputrace report --json report.json own")
            .objections() == later.objections());
}

TEST_CASE("Google Benchmark's times are judged row by row, and its CPU column is no claim") {
  const Outcome outcome = Shell(Shell::Driver::fake).run("traced google_benchmark");
  REQUIRE(verdicts_on_claims(outcome) == Strings{"refuted", "refuted"});
  CHECK(outcome.report["claims"][1]["corrected"] == Approx(50e6).epsilon(0.1));
  CHECK(outcome.report["timers"].at(1)["shape"] == "spin/50/iterations:3");
  CHECK(has(outcome.report["findings"][0]["fix"].get<std::string>(), "inside the timed code"));

  const Outcome fixed = Shell(Shell::Driver::fake).run("traced google_benchmark fixed");
  CHECK(verdicts_on_claims(fixed) == Strings{"confirmed", "confirmed"});
  CHECK(fixed.objections().empty());
}

TEST_CASE("a rate by Google Benchmark's CPU clock is mended with UseRealTime") {
  const Outcome outcome = run_on_fake("PRINTS_RATE=1 traced google_benchmark fixed");
  REQUIRE(outcome.objections() == Strings{"cpu-clock error"});
  CHECK(has(outcome.report["findings"][0]["fix"].get<std::string>(), "UseRealTime()"));
}

TEST_CASE("work that is left to a late thread is seen", "[driver]") {
  const Outcome outcome = Shell(Shell::Driver::either).run("traced host_scenarios late_thread");
  CHECK(outcome.objections() == Strings{"escaped-work error"});
}

TEST_CASE("watched threads exit, are cancelled and start in crowds as they do alone") {
  const Shell shell(Shell::Driver::fake);
  CHECK(shell.run("traced host_scenarios many_threads").out == "600 returned, 7, cancelled\n");
}

}  // namespace
}  // namespace gputrace::test
