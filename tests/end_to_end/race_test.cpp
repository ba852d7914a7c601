// `gputrace compare --run`.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome raced(const std::string& arguments, const std::string& afterwards = "") {
  return run_on_fake("gputrace compare --json report.json --run " + arguments + afterwards);
}

TEST_CASE("a race ranks each command against the first") {
  const Outcome outcome =
      raced("'racer step 2' 'racer step 3' 'racer other 1' 'KEY=s3cr3t racer step 2'");
  REQUIRE(outcome.status == 0);
  const auto& rows = outcome.report["claims"];
  REQUIRE(rows.size() == 3);
  CHECK(rows[0]["verdict"] == "slower");
  CHECK(rows[0]["ratio"] == Approx(1.5).epsilon(0.02));
  CHECK(rows[0]["interval"][0] <= rows[0]["ratio"]);
  CHECK(rows[1]["verdict"] == "faster");
  CHECK(rows[1]["command"] == 2);
  CHECK(rows[2]["verdict"] == "same");
  CHECK(outcome.report["kernels"][0]["gpu_busy"]["verdict"] == "slower");
  CHECK(has(outcome.out, "B against A: of 1 printed number, 1 slower (step +"));
  CHECK_FALSE(has(outcome.out + outcome.err + outcome.report.dump(), "s3cr3t"));
  CHECK_FALSE(has(outcome.out, "step: "));
}

TEST_CASE("a race's gate fails on a slower number, and on too few rounds") {
  const Outcome slower = raced("--fail-above 10 'racer step 2' 'racer step 3'");
  CHECK(slower.status == 1);
  CHECK(has(slower.err, "B's \"step\" is "));
  CHECK(raced("--fail-above 70 'racer step 2' 'racer step 3'").status == 0);
  const Outcome hurried = raced("--fail-above 70 --max-time 1ms 'racer step 2' 'racer step 3'");
  CHECK(hurried.report["rounds"] == 1);
  CHECK(has(hurried.out, "too few rounds"));
  CHECK(hurried.status == 1);
}

TEST_CASE("a race that cannot be run says why") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"'racer step 2' 'racer step 2 forget'", "wrong in B: event-not-ready"},
      {"'racer step 2' 'echo no luck >&2; exit 3'",
       "B said: no luck\ngputrace: command B failed with status 3"},
      {"'racer step 2' 'racer step 2 >/dev/null'", "A and B share no timing"},
      {"'echo step: 2.5 ms' 'racer step 2'", "command A used no GPU"},
      {"'racer step 2'", "two or more commands"},
      {"--max-time soon a b", "--max-time takes a time"},
  }));
  const Outcome outcome = raced(arguments);
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, cause));
  CHECK(has(run_on_fake("gputrace compare --max-time 3 a b").err, "does not apply"));
}

TEST_CASE("a race reads result files, and leaves them as one run of each command does") {
  const Outcome outcome = raced("'racer step 2 >>a.txt' 'racer step 3 >>b.txt; echo ran >>log'",
                                " >/dev/null; cat a.txt b.txt log | wc -l");
  CHECK(outcome.out == "3\n");
  CHECK(outcome.report["claims"][0]["verdict"] == "slower");
}

}  // namespace
}  // namespace gputrace::test
