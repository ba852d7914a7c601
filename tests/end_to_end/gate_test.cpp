// gputrace in CI: the gate, suppressions and comparisons.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("the gate fails on a finding of its level, and on a run that was not observed") {
  const auto [arguments, status, words] = GENERATE(table<std::string, int, std::string>({
      {"--error-exitcode 7 opencl_sample_event_not_ready", 7, "failed: 1 finding of level error"},
      {"--error-exitcode 7 opencl_sample_event_not_ready fixed", 0, "the printed number is right"},
      {"--fail-on unchecked opencl_sample_event_not_ready fixed", 0, "the printed number is right"},
      {"--fail-on unchecked opencl_scenarios only_sleeps", 1, "failed: 1 finding"},
      {"--fail-on unchecked --no-capture opencl_job 1000", 1,
       "failed: no printed number was checked"},
      {"--fail-on unchecked sh -c 'opencl_job 1000; echo blur 7712.3456 ms'", 1,
       "failed: 1 printed number could not be checked"},
      {"--fail-on warning sh -c 'opencl_job 1000; echo blur 7712.3456 ms'", 0, "1 is unchecked"},
      {"opencl_sample_event_not_ready", 0, "is wrong"},
      {"--error-exitcode 7 opencl_scenarios only_sleeps", 0, "is doubtful"},
      {"--fail-on warning opencl_scenarios only_sleeps", 1, "failed: 1 finding"},
      {"--error-exitcode 7 -q static_program", 7, "not fully observed [not-observed]"},
      {"--error-exitcode 7 -q true", 0, "no GPU use was seen"},
      {"--error-exitcode 7 --log-file log true", 0, "passed, but no GPU use was seen"},
      {"--error-exitcode 7 sh -c 'opencl_sample_event_not_ready; exit 3'", 3, "is wrong"},
  }));
  CAPTURE(arguments);
  const Outcome outcome = Shell().run("gputrace " + arguments);
  CHECK(outcome.status == status);
  CHECK(has(outcome.err, words));
}

TEST_CASE("--quiet says nothing of a good run, and --log-file leaves stderr to the program") {
  const Shell shell(Shell::Driver::fake);
  CHECK(shell.run("gputrace --quiet opencl_sample_event_leak").err.empty());
  CHECK(shell.run("gputrace --log-file log event_scenarios not_ready").err.empty());
  CHECK(has(read_file(shell.file("log")), "[event-not-ready]"));
}

TEST_CASE("suppressed findings are counted, and pass the gate") {
  const Shell shell;
  const int line = shell.run("traced -o t opencl_sample_event_not_ready")
                       .report["findings"]
                       .at(0)["location"]["line"];
  const auto with = [&](const std::string& text) {
    return shell.run(
        "printf '" + text +
        "' >list; gputrace report t --suppressions list --fail-on error --json report.json");
  };
  for (const std::string& text :
       Strings{"event-not-ready:event_not_ready.cpp", "*:samples/*", R"(# known\r*:samples/*\r)",
               "event-not-ready:./samples/opencl/*.cpp:" + std::to_string(line),
               R"(\xef\xbb\xbf# known\r\n\r\n  EVENT-NOT-READY : *.cpp   # why\r\n)"}) {
    CAPTURE(text);
    const Outcome outcome = with(text);
    CHECK(outcome.status == 0);
    CHECK(outcome.report["suppressed"] == 1);
    CHECK(has(outcome.err, "1 finding suppressed"));
  }
  for (const char* text : {"wrong-unit:*", "event-not-ready:ready.cpp", "event-not-ready:*:1", ""})
    CHECK(with(text).status == 1);

  CHECK(with(R"(\n\r\nevent-not-redy:*)").err ==
        "gputrace: list:3: there is no rule 'event-not-redy'; the nearest is event-not-ready\n");
  CHECK(has(with("event-not-ready").err, "list:1: expected rule:file-glob"));
  CHECK(has(with("event-not-ready:*:4x").err, "list:1: '4x' is no line number"));
  CHECK(has(shell.run("gputrace --suppressions missing true").err,
            "cannot read missing: No such file"));
}

TEST_CASE("compare tells slower from faster, and sees through a timer that stopped waiting") {
  const Shell shell;
  REQUIRE(shell
              .run("gputrace -o short opencl_job 2000000; gputrace -o long opencl_job 20000000; "
                   "gputrace -o cheat opencl_job 60000000 forget; gputrace -o none true")
              .status == 0);
  const auto compared = [&](const std::string& arguments) {
    return shell.run("gputrace compare --json report.json " + arguments);
  };

  const Outcome slower = compared("short long --fail-above 50");
  CHECK(slower.status == 1);
  CHECK(slower.report["kernels"].at(0)["gpu_busy"]["verdict"] == "slower");
  CHECK(slower.report["timers"].at(0)["reported"]["verdict"] == "slower");
  CHECK(compared("short long --fail-above 5000%").status == 0);

  const Outcome faster = compared("long short --fail-above 0");
  CHECK(faster.status == 0);
  CHECK(faster.report["timers"].at(0)["gpu_busy"]["verdict"] == "faster");
  CHECK(faster.report["timers"][0]["only_seems_faster"] == false);

  CHECK(has(compared("long cheat").out, "the program's time improved, and the GPU's did not"));
  CHECK(has(compared("short none --fail-above 5").err, "no timer or kernel in common"));
}

}  // namespace
}  // namespace gputrace::test
