// The hooks change nothing for the program, and it cannot slip out from under them unnoticed.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("a known stack is not followed off the end of a smaller one") {
  CHECK(run_on_fake("gputrace clock_scenarios reads_on_shrinking_stacks").out == "finished\n");
}

TEST_CASE("frames of any shape are walked as the unwinder would, and seldom need it") {
  const Outcome outcome = Shell().run(GENERATE("walk_stacks", "walk_framed_stacks"));
  CHECK(outcome.printed("wrong") == 0);
  CHECK(outcome.printed("slow") < 200);
}

TEST_CASE("hooks add no cancellation point") {
  CHECK(run_on_fake("gputrace clock_scenarios reads_while_cancelled").status == 7);
  CHECK(run_on_fake("script -qec 'gputrace clock_scenarios reads_while_cancelled' /dev/null")
            .status == 7);
}

TEST_CASE("the hooks on libc keep dlerror") {
  CHECK(run_on_fake("gputrace clock_scenarios keeps_dlerror").out == "finished\n");
}

TEST_CASE("a child with a cleared environment is traced, however it is started", "[native]") {
  const std::string how =
      GENERATE("execl", "execlp", "execle", "fexecve", "execveat", "system", "popen");
  CAPTURE(how);
  const Outcome outcome =
      run_on_fake("HOW=" + how + " traced process_scenarios starts_child_afresh");
  CHECK(outcome.status == 0);
  CHECK(outcome.verdicts() == Strings{"ok"});
}

TEST_CASE("a child with AddressSanitizer starts in a cleared environment", "[native]") {
  const Outcome outcome = run_on_fake(
      "setarch -R gputrace --json report.json env -i LD_LIBRARY_PATH=$LD_LIBRARY_PATH "
      "$BUILD/tests/event_scenarios_address waits_for_event");
  CHECK(outcome.verdicts() == Strings{"ok"});
}

TEST_CASE("a process that cannot be recorded at all fails the gate") {
  const Outcome outcome = run_on_fake(
      "traced --error-exitcode 9 sh -c 'event_scenarios waits_for_event; (ulimit -f 0; "
      "event_scenarios waits_for_event >/dev/null 2>&1)'");
  CHECK(outcome.gaps() == Strings{"calls-lost"});
  CHECK(outcome.status == 9);
}

}  // namespace
}  // namespace gputrace::test
