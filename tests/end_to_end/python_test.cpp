// Python programs. GPUTRACE_TEST_PYTHONS lists the interpreters to try, separated by colons.
#include <boost/algorithm/string.hpp>
#include <cstdlib>

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

Strings interpreters() {
  const char* const listed = std::getenv("GPUTRACE_TEST_PYTHONS");
  Strings found;
  return boost::split(found, std::string(listed != nullptr ? listed : "/usr/bin/python3"),
                      boost::is_any_of(":"));
}

Outcome trace_python(const std::string& arguments) {
  const std::string python = GENERATE(from_range(interpreters()));
  return Shell(Shell::Driver::fake)
      .run(R"(
      mkdir -p site-packages/torch; cp $BUILD/tests/python/framework.py site-packages/torch/__init__.py
      cp $BUILD/tests/python/scenarios.py größe.py
      PYTHONPATH=$PWD/site-packages traced )" +
           python + " größe.py " + arguments);
}

void check_first_finding(const Outcome& outcome, const std::string& function) {
  const auto& location = outcome.report["findings"].at(0)["location"];
  CHECK(location["file"].get<std::string>().ends_with("/größe.py"));
  CHECK(location["function"] == function);
  CHECK(location["line"] == outcome.printed("line"));
}

TEST_CASE("a finding points at the Python line, whether or not the GIL is held", "[python]") {
  const std::string gil = GENERATE("", " holding");
  const Outcome outcome = trace_python("without_wait_测试" + gil);
  REQUIRE(outcome.findings() == Strings{"host-timer-no-sync error"});
  check_first_finding(outcome, "without_wait_测试");
  CHECK(has(outcome.report["findings"][0]["message"].get<std::string>(), "from line 17"));
}

TEST_CASE("the time module's reads count by their shape, and datetime's when printed", "[python]") {
  const auto [scenario, severity] = GENERATE(
      table<std::string, std::string>({{"unprinted", "warning"}, {"by_datetime", "error"}}));
  const Outcome outcome = trace_python(scenario);
  REQUIRE(outcome.findings() == Strings{"host-timer-no-sync " + severity});
  check_first_finding(outcome, scenario);
}

TEST_CASE("timers on the resource and os modules are seen", "[python]") {
  const auto [scenario, finding] = GENERATE(table<std::string, std::string>(
      {{"by_getrusage", "cpu-clock error"}, {"by_os_times", "host-timer-no-sync error"}}));
  const Outcome outcome = trace_python(scenario);
  CAPTURE(outcome.out, outcome.err);
  REQUIRE(outcome.objections() == Strings{finding});
  check_first_finding(outcome, scenario);
}

TEST_CASE("lines are right in code that the interpreter has specialized", "[python]") {
  const Outcome outcome = trace_python("in_hot_code_on_a_thread");
  REQUIRE(outcome.findings() == Strings{"host-timer-no-sync error"});
  check_first_finding(outcome, "without_wait_测试");
}

TEST_CASE("a launch gets its own Python line after a long loop of its like", "[python]") {
  const Outcome outcome = trace_python("after_many_launches");
  REQUIRE(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(has(outcome.report["findings"][0]["message"].get<std::string>(), "by way of line 26"));
}

TEST_CASE("a launch after a long loop is told apart by an outer frame's line", "[python]") {
  const Outcome outcome = trace_python("after_many_deep_launches");
  REQUIRE(outcome.objections() == Strings{"host-timer-no-sync error"});
  CHECK(has(outcome.report["findings"][0]["message"].get<std::string>(),
            "by way of line " + std::to_string(static_cast<int>(outcome.printed("line")))));
}

TEST_CASE("the interpreter's and logging's own reads are no timers", "[python]") {
  CHECK(trace_python("sleeps_logs_and_contends").verdicts().empty());
}

TEST_CASE("a framework's own queries are a failed read, or no wait", "[python]") {
  const Outcome outcome = trace_python("framework_gives_up");
  REQUIRE(outcome.findings() == Strings{"event-not-ready error", "event-not-synchronized warning"});
  check_first_finding(outcome, "framework_gives_up");
  CHECK(outcome.report["findings"][0]["gpu_busy_ms"] == Approx(200));
  CHECK(has(outcome.report["findings"][0]["fix"].get<std::string>(), "call synchronize()"));
}

TEST_CASE("an unknown interpreter gets native frames and a gap", "[native]") {
  const Outcome outcome = Shell(Shell::Driver::fake).run(R"(
      echo 'extern "C" const char* Py_GetVersion() { return "3.99.0"; }' |
        c++ -shared -fPIC -x c++ - -o future.so
      LD_PRELOAD=$PWD/future.so traced event_scenarios not_ready)");
  CHECK(outcome.gaps() == Strings{"unknown-python"});
  CHECK(outcome.report["findings"].at(0)["location"]["line"] == outcome.printed("line"));
}

/// Runs a script alone and under gputrace, and checks that its results are the same.
Outcome trace_unchanged(const std::string& script) {
  const Shell shell;
  const std::string command = "python3 $BUILD/tests/python/" + script;
  const Outcome alone = shell.run(command);
  Outcome traced = shell.run("traced " + command);
  CAPTURE(script, alone.err, traced.err);
  REQUIRE(alone.status == 0);
  CHECK(traced.status == 0);
  CHECK(traced.out == alone.out);
  CHECK(traced.objections().empty());
  return traced;
}

TEST_CASE("ordinary PyTorch programs are unchanged and unaccused", "[.frameworks]") {
  const Outcome outcome = trace_unchanged(GENERATE("training.py", "compiled.py", "generate.py"));
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["timers"].back()["kind"] == "host-clock");
}

TEST_CASE("the frameworks' profilers keep their results, and give CUPTI back", "[.frameworks]") {
  const Outcome outcome =
      trace_unchanged(std::string("profilers.py ") + GENERATE("torch", "proton", "jax"));
  CHECK(outcome.gaps() == Strings{"cupti-in-use"});
  const auto& timer = outcome.report["timers"].back();
  CHECK(timer["gpu_busy_ms"] > 0.5 * timer["reported_ms"].get<double>());
  CHECK(timer["gpu_busy_ms"] < timer["reported_ms"]);
}

}  // namespace
}  // namespace gputrace::test
