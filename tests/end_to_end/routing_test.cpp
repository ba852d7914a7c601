// Every way to the driver leads through the interposer, and nothing else changes its way.
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

TEST_CASE("calls are seen through dlsym and cuGetProcAddress") {
  const std::string scenario = GENERATE("by_dlsym", "by_next_definition", "by_proc_address");
  const Outcome outcome = Shell(Shell::Driver::fake).run("traced loader_scenarios " + scenario);
  REQUIRE(outcome.verdicts() == Strings{"ok"});
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(5).epsilon(0.001));
  CHECK(outcome.report["timers"][0]["location"]["line"] == outcome.printed("line"));
}

TEST_CASE("calls are seen where libcuda.so.1 only loads the driver, as on WSL2") {
  const std::string scenario = GENERATE("by_dlsym", "by_proc_address");
  const Outcome outcome = run_on_fake(
      "LD_LIBRARY_PATH=$BUILD/tests/fakes/wsl:$LD_LIBRARY_PATH traced --no-cupti "
      "loader_scenarios " +
      scenario);
  CHECK(outcome.gaps().empty());
  CHECK(outcome.verdicts() == Strings{"ok"});
}

TEST_CASE("a driver that is started unseen is a gap, and one that is only loaded is none",
          "[driver]") {
  const Shell shell(Shell::Driver::either);
  const Outcome outcome = shell.run("traced --fail-on error loader_scenarios starts_driver_unseen");
  CHECK(outcome.gaps() == Strings{"unseen-library"});
  CHECK(outcome.status == 1);
  CHECK_FALSE(has(outcome.err, "no GPU use was seen"));
  CHECK(shell.run("traced loader_scenarios only_loads_driver").gaps().empty());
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

TEST_CASE("an unknown function matters only to the timers around its call") {
  const Outcome outcome = Shell(Shell::Driver::fake)
                              .run("traced loader_scenarios calls_unknown_function_between_timers");
  CHECK(outcome.printed("sum") == 94.5);
  CHECK(outcome.gaps() == Strings{"unknown-call"});
  CHECK(has(outcome.err, "cuFutureAsync"));
  CHECK(outcome.verdicts() == Strings{"ok", "unverified"});
}

TEST_CASE("to look an unknown function up is no gap") {
  const Outcome outcome =
      Shell(Shell::Driver::fake)
          .run("FAKE_NEWER=cuLaunchHostFunc traced loader_scenarios by_proc_address");
  CHECK(outcome.gaps().empty());
  CHECK(outcome.verdicts() == Strings{"ok"});
}

TEST_CASE("a host function of the second version is a wait") {
  const Outcome outcome =
      Shell(Shell::Driver::fake).run("traced loader_scenarios waits_for_newer_host_function");
  CHECK(outcome.findings().empty());
  CHECK(outcome.verdicts() == Strings{"ok"});
}

TEST_CASE("a copy that no intercepted call submitted is a gap") {
  CHECK(Shell(Shell::Driver::fake).run("traced loader_scenarios copies_unseen").gaps() ==
        Strings{"unseen-launches"});
}

TEST_CASE("linked calls are seen however they are bound", "[driver]") {
  const std::string command = GENERATE(
      "traced linked_at_fixed_address", "LD_BIND_NOW=1 traced linked_at_fixed_address",
      "LIBRARY=liblinked_lazily.so traced loader_scenarios opens_library",
      "LIBRARY=liblinked_without_stubs.so traced loader_scenarios opens_library",
      "LIBRARY=liblinked_without_start_up.so traced loader_scenarios opens_library",
      "LIBRARY=liblinked_lazily.so traced loader_scenarios opens_library_deeply",
      "LIBRARY=liblinked_at_once.so traced loader_scenarios opens_library_deeply",
      "TIME_WHILE_LOADING=1 LIBRARY=liblinked_at_once.so traced loader_scenarios opens_library");
  CAPTURE(command);
  const Outcome outcome = Shell(Shell::Driver::either).run(command);
  CHECK(outcome.status == 0);
  CHECK(outcome.gaps().empty());
  REQUIRE(outcome.report["timers"].size() == 1);
  CHECK(outcome.report["timers"][0]["gpu_busy_ms"] == Approx(5).epsilon(0.02));
  CHECK_FALSE(has(outcome.err, "host-timer-no-sync"));
}

TEST_CASE("calls are seen from a constructor that runs before the interposer's own") {
  const Outcome outcome =
      Shell(Shell::Driver::fake)
          .run(
              "TIME_WHILE_LOADING=1 traced bash -c "
              "'LD_PRELOAD+=:$BUILD/tests/liblinked_at_once.so loader_scenarios does_nothing'");
  CHECK(outcome.gaps().empty());
  CHECK(outcome.report["kernels"].size() == 1);
}

TEST_CASE("a library in a namespace of its own is a gap that fails the gate") {
  const Outcome outcome = Shell(Shell::Driver::fake)
                              .run(
                                  "LIBRARY=$BUILD/tests/liblinked_lazily.so traced --fail-on "
                                  "error loader_scenarios opens_library_in_namespace");
  CHECK(outcome.gaps() == Strings{"unseen-library"});
  CHECK(outcome.status != 0);
}

TEST_CASE("variables with the names of the API's functions stay the program's own", "[driver]") {
  const Shell shell(Shell::Driver::either);
  const std::string alone = shell.run("loader_scenarios uses_named_pointers").out;
  // A real driver refuses the wait, since the program makes no context.
  CHECK(alone == (on_real_gpu() ? "status 201\nsame\n" : "status 0\nsame\n"));
  CHECK(shell.run("traced loader_scenarios uses_named_pointers").out == alone);
}

TEST_CASE("dlsym searches the libraries of the plug-in that calls it") {
  CHECK(Shell(Shell::Driver::fake).run("traced loader_scenarios plugin_looks_for_cupti").out ==
        "present\n");
}

TEST_CASE("dlerror is kept, and so is a message that it has given") {
  const Shell shell(Shell::Driver::fake);
  const Outcome alone = shell.run("loader_scenarios keeps_dlerror");
  CHECK(has(alone.out, "libabsent.so"));
  CHECK(shell.run("traced loader_scenarios keeps_dlerror").out == alone.out);
}

TEST_CASE("the hooks do not pass for a driver") {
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
  const Outcome needed =
      shell.run("readelf -d $BUILD/lib/*.so | grep NEEDED | grep -Ev 'ld-linux|libdl|libpthread'");
  CHECK(occurrences(needed.out, "NEEDED") == occurrences(needed.out, "libc.so.6"));
  const Outcome exported = shell.run("nm -D --defined-only $BUILD/lib/*.so");
  CHECK(has(exported.out, " dlsym\n"));
  CHECK_FALSE(has(exported.out, " cuLaunchKernel"));
  CHECK_FALSE(has(exported.out, " _Z"));
  CHECK_FALSE(has(exported.out, "_Unwind"));
}

}  // namespace
}  // namespace gputrace::test
