// What `gputrace verify` finds out by replaying the program's clocks.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Outcome replayed(const std::string& scenario, bool has_bug,
                 Shell::Driver driver = Shell::Driver::either) {
  return Shell(driver).run(std::string(has_bug ? "BUG=1 " : "") +
                           "gputrace verify --json report.json replay_scenarios " + scenario);
}

/// A busy machine can only add to a kernel's length.
bool is_score_for_40_ms(const nlohmann::json& number) {
  return number.is_number() && number >= 19.7 && number <= 28;
}

TEST_CASE("a number with any formula is proved, or refuted with its true value", "[driver]") {
  const auto [scenario, rule] =
      GENERATE(table<std::string, std::string>({{"host_clock", "host-timer-no-sync"},
                                                {"date", "host-timer-no-sync"},
                                                {"laps", "host-timer-no-sync"},
                                                {"on_two_threads", "host-timer-no-sync"},
                                                {"in_children", "host-timer-no-sync"},
                                                {"inherits", "host-timer-inherits-work"},
                                                {"event_read_early", "event-not-ready"},
                                                {"wrong_stream", "wrong-stream"}}));
  CAPTURE(scenario);
  const Outcome right = replayed(scenario, false);
  CHECK(right.claim("score")["verdict"] == "confirmed");
  CHECK(right.claim("score")["basis"] == "replay");
  CHECK(right.claim("score")["kind"] == "other");
  CHECK(right.objections().empty());

  const Outcome wrong = replayed(scenario, true);
  CHECK(wrong.claim("score")["rule"] == rule);
  CHECK(is_score_for_40_ms(wrong.claim("score")["corrected"]));
  CHECK(wrong.objections() == Strings{rule + " error"});
  CHECK(wrong.gaps().empty());
  CHECK(occurrences(wrong.err, " of at most 5: ") <= 5);
  if (has(wrong.out, "other")) CHECK(wrong.claim("other")["verdict"] == "confirmed");
}

TEST_CASE("a cold start gets its true number", "[.gpu]") {
  const Outcome outcome = replayed("cold_start", true, Shell::Driver::system);
  CHECK(outcome.claim("score")["verdict"] == "doubtful");
  CHECK(outcome.claim("score")["rule"] == "cold-start");
  CHECK(is_score_for_40_ms(outcome.claim("score")["corrected"]));
}

TEST_CASE("a claim names the timers that it moves with, and no others") {
  const bool has_bug = GENERATE(false, true);
  const Outcome outcome = replayed("several_timers", has_bug);
  CHECK(outcome.claim("speedup")["verdict"] == (has_bug ? "refuted" : "confirmed"));
  CHECK(outcome.claim("speedup")["timers"].get<std::set<int>>() == std::set{0, 1});
  CHECK(outcome.claim("share")["verdict"] == "confirmed");
  CHECK(outcome.claim("share")["timers"] == nlohmann::json{2});
  CHECK(has(outcome.err, "%"));
}

TEST_CASE("a number that stays is no claim, and one that is noise is unchecked") {
  const Outcome outcome = replayed("decoys", GENERATE(false, true));
  Strings claims;
  for (const auto& claim : outcome.report["claims"])
    claims.push_back(claim["label"].get<std::string>() + ' ' + claim["verdict"].get<std::string>());
  std::erase_if(claims, [](const std::string& claim) { return claim.starts_with("took"); });
  CHECK(claims == Strings{"cut confirmed", "remote unchecked"});
}

TEST_CASE("a replay does not vouch for a unit") {
  const Outcome outcome = replayed("in_another_unit", false);
  CHECK(outcome.claim("smoothed")["verdict"] == "unchecked");
  CHECK(has(outcome.err, "in another unit"));
}

TEST_CASE("no clock runs backwards, and deadlines and dates hold") {
  const Outcome outcome = replayed("keeps_time", true);
  CHECK(outcome.status == 0);
  CHECK(outcome.report["reruns"]["replayed"] == 2);
  CHECK(outcome.claim("score")["verdict"] == "refuted");
}

TEST_CASE("a program that adapts to its timer ends, and only its timing is judged") {
  const bool has_bug = GENERATE(false, true);
  const Outcome outcome = replayed("adapts", has_bug);
  CHECK(outcome.report["claims"].size() == 1);
  CHECK(outcome.claim("each")["verdict"] == (has_bug ? "refuted" : "confirmed"));
  if (has_bug) CHECK(outcome.claim("each")["corrected"] == Approx(2.3).margin(0.31));
}

TEST_CASE("a saved trace gives the replay's verdicts, and holds nothing else of a file") {
  const Shell shell(Shell::Driver::fake);
  const Outcome outcome = shell.run(R"(
      export PATIENT=Secret
      gputrace verify -o t --json run.json replay_scenarios in_a_file; gputrace report t --json report.json
      cmp run.json report.json; zcat <t | grep -ac 'Secret\|4711\.5')");
  CHECK(outcome.out == "0\n");
  CHECK(is_score_for_40_ms(outcome.claim("latency")["corrected"]));
  CHECK(outcome.claim("latency")["basis"] == "replay");
  CHECK(has(read_file(shell.file("result.json")),
            outcome.claim("latency")["text"].get<std::string>()));
}

TEST_CASE("with --in-place no false number reaches a file, and real waits still refute") {
  const Outcome outcome = run_on_fake(
      "PATIENT=x gputrace verify --in-place --json report.json replay_scenarios in_a_file");
  CHECK(outcome.report["reruns"]["replayed"] == 0);
  CHECK(has(outcome.err, "no clock is replayed"));
  CHECK(outcome.claim("latency")["verdict"] == "refuted");
}

TEST_CASE("with --no-replay the program prints no false number") {
  const Outcome outcome =
      run_on_fake("gputrace verify --no-replay --json report.json replay_scenarios host_clock");
  CHECK(outcome.report["reruns"]["replayed"] == 0);
  CHECK(outcome.report["reruns"]["alone"] == 1);
}

TEST_CASE("an OpenCL timestamp that was read too early gets its true value", "[opencl]") {
  const Outcome outcome =
      Shell().run("gputrace verify --json report.json opencl_sample_event_not_ready");
  const auto& claim = outcome.report["claims"].at(0);
  CHECK(has(outcome.err, "which the program printed with its timers' true lengths"));
  CHECK(claim["corrected"] ==
        Approx(outcome.report["timers"][0]["gpu_busy_ms"].get<double>()).epsilon(0.01));
}

}  // namespace
}  // namespace gputrace::test
