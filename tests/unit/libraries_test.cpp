// What a library does for its own ends is not the program's doing.
#include "tests/support/catch.h"
#include "tests/support/frames.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

using Locations = std::vector<Location>;

Location script_line(int line, const char* function = "<module>") {
  return python("/home/train.py", line, function);
}

TEST_CASE("a kernel that a library only asks about may fail to load") {
  const auto verdict_after = [](const Locations& load) {
    TimingProgram t;
    t.frames[50] = load;
    t.call(Op::load_failed, 0, 0, 0, 50).status = 209;
    t.print("step: {:.5f} ms", t.time_kernels(1, 5, true));
    return t.claims().at(0) + (t.findings().empty() ? "" : " with a finding");
  };
  const Location query = native("cudaFuncGetAttributes");
  CHECK(verdict_after({query, native("ncclInit"), script_line(4)}) == "confirmed");
  CHECK(verdict_after({query, native("ncclInitThread")}) == "confirmed");
  CHECK(verdict_after({native("cudaLaunchKernel"), native("ncclAllReduce"), script_line(4)}) ==
        "unchecked with a finding");
  CHECK(verdict_after({native("cudaFuncGetAttributes", "/home/a"),
                       native("_ZN3cub10PtxVersionEv", "/home/a"), native("main", "/home/a")}) ==
        "unchecked with a finding");
}

TEST_CASE("events that a package records and reads by itself are no timer of the program's") {
  const auto timers_with = [](const Locations& record, const Locations& read) {
    TimingProgram t;
    t.frames[1] = record;
    t.frames[2] = read;
    t.time_with_events(5);
    return t.report().timers.size();
  };
  const auto call_of = [](const char* function, int outer_line) {
    return Locations{python("/env/site-packages/torch/nn.py", 1, function), script_line(9, "step"),
                     script_line(outer_line)};
  };
  CHECK(timers_with({native("thread_main")}, call_of("forward", 12)) == 0);
  CHECK(timers_with(call_of("forward", 10), call_of("forward", 12)) == 0);
  CHECK(timers_with(call_of("record", 10), call_of("elapsed_time", 12)) == 1);
}

TEST_CASE("a timer in two callbacks stands in them, and not in the line that runs the trainer") {
  TimingProgram t;
  const auto callback = [](int line, const char* name) {
    return Locations{script_line(line, name), python("/env/site-packages/trainer/loop.py", line),
                     script_line(30)};
  };
  t.frames = {{10, callback(6, "on_start")}, {11, callback(9, "on_end")}};
  t.frames[1] = {python("/env/site-packages/trainer/loop.py", 7), script_line(30)};
  for (const double ms : {5, 7}) t.print("epoch took {:.5f} ms", t.time_kernels(3, ms, true));
  const Report report = t.report();
  REQUIRE(report.timers.size() == 1);
  CHECK(report.timers[0].start.line == 6);
  CHECK(report.timers[0].stop.line == 9);
}

TEST_CASE("a profiler's rows that no timer explains are unchecked, however many timers it has") {
  TimingProgram t;
  const auto in_hook = [](int hook, int line) {
    return Locations{python("/env/site-packages/trainer/profiler.py", line),
                     python("/env/site-packages/trainer/loop.py", hook), script_line(30)};
  };
  constexpr int hooks = 40;
  for (int round = 0; round < 12; ++round) {
    for (int hook = 1; hook <= hooks; ++hook) {
      const auto site = static_cast<trace::Id>(100 + 3 * hook);
      for (const int line : {0, 1, 2})
        t.frames[site + static_cast<trace::Id>(line)] = in_hook(hook, 1 + line);
      t.clock(site);
      t.call(Op::kernel, legacy, 0, 0, site + 1);
      t.activity(0.1 + 1e-6 * static_cast<double>(t.random() % 900'000));
      t.call(Op::wait_context, 0, 0, 0, site + 1).end = t.now = t.activities.back().end;
      t.clock(site + 2);
    }
  }
  for (int row = 0; row < hooks; ++row) {
    t.print(fmt::format("{}{} mean: {{:.4e}} s", static_cast<char>('a' + row % 26),
                        row < 26 ? "x" : "y"),
            1e-6 + 1e-10 * static_cast<double>(t.random() % 400'000));
  }
  CHECK(t.claims() == std::vector<std::string>(hooks, "unchecked"));
}

TEST_CASE("a range that is left open does not name later timers") {
  TimingProgram t;
  t.process.texts[900] = "set-up";
  t.process.texts[901] = "step";
  t.call(Op::open_range, 0, 900);
  t.time_with_events(5);
  t.call(Op::open_range, 0, 901);
  t.time_with_events(5, 3);
  t.call(Op::close_range);
  const Report report = t.report();
  REQUIRE(report.timers.size() == 2);
  CHECK(report.timers[0].name.empty());
  CHECK(report.timers[1].name == "step");
}

}  // namespace
}  // namespace gputrace::test
