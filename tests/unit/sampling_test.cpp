// When CUPTI is switched, in programs that run on a made-up clock.
#include <functional>

#include "libinterpose/sampling/backlog.h"
#include "libinterpose/sampling/schedule.h"
#include "tests/support/catch.h"

namespace gputrace::test {
namespace {

namespace sampling = interpose::sampling;
using trace::CuptiState;

/// Does what the schedule advises, as if the program had always waited for its work.
struct ScheduledProgram {
  struct Switch {
    CuptiState to;
    /// The place of the read that it came before, or zero.
    trace::Id place;
    trace::Nanos time;
  };

  sampling::Schedule schedule;
  CuptiState state = CuptiState::recording;
  std::vector<Switch> switches;
  trace::Nanos now = 1;
  trace::Nanos pace = 5'000;
  trace::Nanos kernel_length = 1'000;
  bool may_detach = true;
  std::size_t launches = 0;
  std::size_t measured = 0;

  void follow(trace::Id place) {
    if (const auto advice = schedule.advise({now, state, place, may_detach}))
      switches.push_back({state = *advice, place, now});
  }
  void read(trace::Id place) {
    follow(place);
    schedule.gaps.note_read(place, now += 100);
  }
  /// Returns whether the last was measured.
  bool launch(std::size_t count, std::uint64_t kernel = 1, std::uint64_t blocks = 1) {
    const trace::Call work{.stack = 99,
                           .holder = schedule.repeats.shape_of(sampling::form_of(kernel, blocks))};
    for (; count > 0; --count, ++launches) {
      schedule.repeats.expect(work, now += pace);
      follow(0);
      schedule.repeats.note(work, now, state == CuptiState::recording);
      schedule.gaps.note_work(now);
      if (state != CuptiState::recording) continue;
      ++measured;
      schedule.repeats.add_device_time(1, kernel_length);
    }
    return state == CuptiState::recording;
  }
  void timed(std::size_t count, trace::Id start = 1, std::uint64_t kernel = 1) {
    read(start);
    launch(count, kernel);
    read(start + 1);
  }
  static void repeat(int passes, const std::function<void()>& pass) {
    for (int i = 0; i < passes; ++i) pass();
  }
  [[nodiscard]] std::size_t count(CuptiState to) const {
    return static_cast<std::size_t>(std::ranges::count(switches, to, &Switch::to));
  }
};

TEST_CASE("only a launch-bound loop of 20,000 launches is sampled") {
  ScheduledProgram p;
  SECTION("launch-bound") {
    CHECK(p.launch(20'000));
    CHECK(!p.launch(1));
    CHECK(p.state == CuptiState::detached);
  }
  SECTION("GPU-bound") {
    p.kernel_length = 4'000;
    CHECK(p.launch(200'000));
  }
  SECTION("too slow to be disturbed") {
    p.pace = 200'000;
    CHECK(p.launch(50'000));
  }
  SECTION("never the same") {
    for (std::uint64_t kernel = 1; kernel < 100; ++kernel) CHECK(p.launch(1'000, kernel));
  }
}

TEST_CASE("where detaching is not safe, CUPTI is paused") {
  ScheduledProgram p;
  p.may_detach = false;
  p.launch(500'000);
  CHECK(p.state == CuptiState::paused);
  CHECK(p.count(CuptiState::detached) == 0);
}

TEST_CASE("something new is measured") {
  ScheduledProgram p;
  REQUIRE(!p.launch(30'000, 1, 1000));
  SECTION("another kernel") { CHECK(p.launch(1, 2, 1000)); }
  SECTION("another size") { CHECK(p.launch(1, 1, 1300)); }
  SECTION("but not a size that is nearly the same") { CHECK(!p.launch(1, 1, 1010)); }
  SECTION("the same launches at a slower pace") {
    p.pace = p.kernel_length = 1'000'000;
    CHECK(p.launch(50, 1, 1000));
  }
  SECTION("a timer") {
    p.read(1);
    CHECK(p.state == CuptiState::recording);
  }
}

TEST_CASE("a loop that goes on is measured again every ten seconds") {
  ScheduledProgram p;
  p.launch(7'000'000);
  CHECK(p.count(CuptiState::recording) == 3);
  CHECK(p.measured < 30'000);
}

TEST_CASE("switches fall between the passes of a timed loop") {
  ScheduledProgram p;
  p.read(50);
  ScheduledProgram::repeat(25'000, [&] { p.timed(100); });
  CHECK(p.count(CuptiState::detached) == 2);
  for (const auto& one : p.switches) {
    CHECK(one.place == 1);
    // The timer around it all is by then long enough for the switch.
    CHECK(one.time > (one.to == CuptiState::paused ? 100'000'000 : 50'000 * p.pace));
  }
  SECTION("and the next benchmark's warm-up is measured") { CHECK(p.launch(1)); }
  SECTION("and so is the next timer") {
    p.read(7);
    CHECK(p.state == CuptiState::recording);
  }
}

TEST_CASE("switches fall outside the outermost of nested timers") {
  ScheduledProgram p;
  ScheduledProgram::repeat(2'000, [&] {
    p.read(1);
    ScheduledProgram::repeat(10, [&] { p.timed(120, 3); });
    p.read(2);
  });
  REQUIRE(p.switches.size() >= 3);
  for (const auto& one : p.switches) CHECK(one.place == 1);
}

TEST_CASE("there is no switch where one short timer starts as the last one stops") {
  ScheduledProgram p;
  p.read(9);
  SECTION("with one read") {
    ScheduledProgram::repeat(5'000, [&] {
      p.launch(100);
      p.read(1);
    });
  }
  SECTION("with a time for loading, and one for the whole step") {
    ScheduledProgram::repeat(5'000, [&] {
      p.timed(100);
      p.read(3);
    });
  }
  CHECK(p.switches.empty());
}

TEST_CASE(
    "in one timer, CUPTI is paused and detached only once it is long, and returns before its end") {
  ScheduledProgram p;
  p.pace = 50'000;
  p.timed(45'000);
  REQUIRE(p.switches.size() == 3);
  CHECK(p.switches[0].to == CuptiState::paused);
  CHECK(p.switches[0].time > 100'000'000);
  CHECK(p.switches[1].to == CuptiState::detached);
  CHECK(p.switches[1].time > 1'500'000'000);
  CHECK(p.switches[2].to == CuptiState::recording);
  CHECK(p.switches[2].place == 2);
}

TEST_CASE("a timer of 50,000 launches is long enough to detach in, however fast they come") {
  ScheduledProgram p;
  p.timed(60'000);
  REQUIRE(p.switches.size() == 3);
  CHECK(p.switches[1].to == CuptiState::detached);
  CHECK(p.switches[1].time == Approx(50'000 * p.pace).epsilon(0.001));
  CHECK(p.switches[2].to == CuptiState::recording);
  CHECK(p.switches[2].place == 2);
}

TEST_CASE("each benchmark of a sweep is measured, though all share one timer") {
  ScheduledProgram p;
  for (std::uint64_t kernel = 1; kernel <= 20; ++kernel) {
    const std::size_t before = p.measured;
    p.timed(50'000, 1, kernel);
    CHECK(p.measured - before >= 2'000);
  }
}

TEST_CASE("the backlog is empty only when the program has waited for everything") {
  using trace::Op;
  sampling::Backlog backlog;
  trace::Nanos now = 0;
  const auto call = [&](Op op, trace::Handle queue, trace::Handle object = 0,
                        std::uint16_t flags = 0, trace::Handle context = 1) {
    now += 10;
    backlog.note(
        {.begin = now, .end = now + 5, .queue = queue, .object = object, .op = op, .flags = flags},
        context);
    return backlog.is_empty();
  };
  REQUIRE(!call(Op::kernel, 7));
  SECTION("by its queue") {
    CHECK(!call(Op::wait_queue, 8));
    CHECK(call(Op::wait_queue, 7));
  }
  SECTION("by its context") {
    CHECK(!call(Op::wait_context, 0, 0, 0, 2));
    CHECK(call(Op::wait_context, 0));
  }
  SECTION("by a copy that blocks") {
    CHECK(!call(Op::copy, 7));
    CHECK(call(Op::copy, 7, 0, trace::flag::blocking));
  }
  SECTION("by an event that follows all of it") {
    call(Op::mark_queue, 7, 30);
    call(Op::kernel, 7);
    CHECK(!call(Op::wait_event, 0, 30));
    call(Op::mark_queue, 7, 30);
    CHECK(call(Op::wait_event, 0, 30));
  }
  SECTION("not by a poll that fails, or a wait that began earlier") {
    backlog.note({.begin = 100, .end = 101, .queue = 7, .op = Op::wait_queue, .status = 600}, 1);
    backlog.note({.begin = 1, .end = 102, .op = Op::wait_context}, 1);
    CHECK(!backlog.is_empty());
  }
  SECTION("not by destroying the queue") {
    CHECK(!call(Op::destroy_queue, 7));
    CHECK(!call(Op::wait_queue, 7));
    CHECK(call(Op::wait_context, 0));
  }
  SECTION("with more queues than it keeps") {
    for (trace::Handle queue = 7; queue < 200; ++queue) call(Op::kernel, queue);
    for (trace::Handle queue = 7; queue < 199; ++queue) CHECK(!call(Op::wait_queue, queue));
    CHECK(call(Op::wait_context, 0));
  }
}

}  // namespace
}  // namespace gputrace::test
