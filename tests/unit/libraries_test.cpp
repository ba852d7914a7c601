// What a library does for its own ends is not the program's doing.
#include "tests/support/catch.h"
#include "tests/support/frames.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

using Frames = std::vector<Location>;

Location script_line(int line, const char* function = "<module>") {
  return python("/home/train.py", line, function);
}

TEST_CASE("a kernel that a library only asks about may fail to load") {
  const auto verdict_after = [](const Frames& load) {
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
  const auto timers_with = [](const Frames& record, const Frames& read) {
    TimingProgram t;
    t.frames[1] = record;
    t.frames[2] = read;
    t.time_with_events(5);
    return t.report().timers.size();
  };
  const auto call_of = [](const char* function, int outer_line) {
    return Frames{python("/env/site-packages/torch/nn.py", 1, function), script_line(9, "step"),
                  script_line(outer_line)};
  };
  CHECK(timers_with({native("thread_main")}, call_of("forward", 12)) == 0);
  CHECK(timers_with(call_of("forward", 10), call_of("forward", 12)) == 0);
  CHECK(timers_with(call_of("record", 10), call_of("elapsed_time", 12)) == 1);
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
