// The less common ways in which the driver orders work.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("a timer that relies on a documented ordering is right", "[driver]") {
  const std::string scenario =
      GENERATE("primary_context_waits_for_green", "green_context_waits_for_its_stream",
               "green_context_records_event", "batch_of_values", "graph_with_edge_data",
               "event_node_gets_another_event");
  CAPTURE(scenario);
  const Outcome outcome = Shell(Shell::Driver::either).run("traced ordering_scenarios " + scenario);
  CHECK(outcome.printed("took") > 19);
  CHECK(outcome.without_advice().empty());
  CHECK(outcome.gaps().empty());
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(20).epsilon(0.02));
}

TEST_CASE("a peer copy within one context does not wait for a non-blocking stream", "[driver]") {
  const Outcome outcome = Shell(Shell::Driver::either).run("traced ordering_scenarios peer_copy");
  CHECK(outcome.printed("took") < 19);
  CHECK(outcome.verdicts() == Strings{"wrong-stream"});
}

}  // namespace
}  // namespace gputrace::test
