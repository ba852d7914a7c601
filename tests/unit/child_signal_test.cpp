// gputrace signals only its own children.
#include "launcher/support/child_signal.h"

#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("a child gets a signal, and a process that is no child gets none") {
  // The signal does nothing by default, and the only other target is this test itself.
  static volatile std::sig_atomic_t count = 0;
  const auto before = std::signal(SIGURG, [](int) { count = count + 1; });
  signal_child(getpid(), SIGURG);
  signal_child(getpid(), SIGURG, {});
  std::signal(SIGURG, before);
  CHECK(count == 0);

  const pid_t child = fork();
  if (child == 0) _exit(pause());
  REQUIRE(child > 0);
  signal_child(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WTERMSIG(status) == SIGKILL);
}

TEST_CASE("no other code sends a signal") {
  const Outcome outcome = Shell().run(
      "cd '" + source_folder().string() +
      R"(' && grep -rlE '\b(t?g?kill(pg)?|sigqueue|(pidfd_)?send_signal|terminate)\b *[()]' \
           --include=*.{cpp,h,py} launcher libinterpose cupti_collector trace python | sort)");
  CHECK(outcome.out == "launcher/support/child_signal.cpp\npython/gputrace/_launcher.py\n");
}

}  // namespace
}  // namespace gputrace::test
