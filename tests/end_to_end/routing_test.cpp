// Every way to the driver leads through the interposer, and nothing else changes its way.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("calls are seen through dlsym and cuGetProcAddress") {
  const std::string scenario = GENERATE("by_dlsym", "by_proc_address");
  const Outcome outcome = Shell(Shell::Driver::fake).run("traced loader_scenarios " + scenario);
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(5));
  CHECK(outcome.report["timers"][0]["location"]["line"] == outcome.printed("line"));
}

TEST_CASE("stream 0 of a per-thread entry point does not order other streams") {
  const Shell shell(Shell::Driver::fake);
  CHECK(shell.run("traced --no-cupti loader_scenarios by_per_thread_proc_address").findings() ==
        Strings{"wrong-stream error"});
}

TEST_CASE("an unknown version of a call is passed on, and nothing is concluded from its absence") {
  const Outcome outcome =
      Shell(Shell::Driver::fake)
          .run("FAKE_NEWER=cuEventSynchronize traced loader_scenarios by_proc_address");
  CHECK(outcome.status == 0);
  CHECK(outcome.gaps() == Strings{"unknown-call"});
  CHECK(outcome.verdicts() == Strings{"unverified"});
}

TEST_CASE("the exported hooks do not pass for a driver") {
  CHECK(Shell().run("gputrace loader_scenarios probes_global_scope").out == "absent\n");
}

TEST_CASE("dlopen still searches its caller's run path") {
  CHECK(Shell().run("gputrace loader_scenarios opens_library_by_own_rpath").out == "opened\n");
}

TEST_CASE("another interposer works before or after this one") {
  const std::string order = GENERATE("$OTHER", "$BUILD/lib/libinterpose.so:$OTHER");
  const Outcome outcome =
      Shell(Shell::Driver::fake)
          .run("OTHER=$BUILD/tests/libother_interposer.so; LD_PRELOAD=" + order +
               " traced event_scenarios waits_for_event");
  CHECK(outcome.out == "wrapped wait\n");
  CHECK(outcome.verdicts() == Strings{"ok"});
}

TEST_CASE("the libraries need only libc, and export no C++ or unwinder symbols") {
  const Shell shell;
  const Outcome needed = shell.run("readelf -d $BUILD/lib/*.so | grep NEEDED | grep -v ld-linux");
  CHECK(occurrences(needed.out, "NEEDED") == occurrences(needed.out, "libc.so.6"));
  const Outcome exported = shell.run("nm -D --defined-only $BUILD/lib/*.so");
  CHECK(has(exported.out, " cuLaunchKernel_ptsz\n"));
  CHECK_FALSE(has(exported.out, " _Z"));
  CHECK_FALSE(has(exported.out, "_Unwind"));
}

}  // namespace
}  // namespace gputrace::test
