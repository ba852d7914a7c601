#include "launcher/verdicts/medians.h"
#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;

struct Fixture : TraceBuilder {
  Handle start = event();
  Handle stop = event();
  Handle side = stream();

  /// Puts `body` between the two events, and waits for everything.
  template <class Body>
  void time(const Body& body) {
    record(start);
    body();
    record(stop);
    wait_all();
  }
};

TEST_CASE_METHOD(Fixture, "a copy between two contexts waits for all their streams") {
  const Handle source = GENERATE(as<Handle>(), 7, 8);
  time([&] {
    kernel(20, side);
    for (const Handle context : {Handle{0}, Handle{7}, source}) call(Op::peer_context, 0, context);
    call(Op::copy, legacy);
    activity(0.001, trace::ActivityKind::copy);
  });
  read(start, stop, source == 8 ? 20.01 : 0.01);
  CHECK(report().timers.at(0).verdict == (source == 8 ? "ok" : "wrong-stream"));
}

TEST_CASE_METHOD(Fixture, "each error that ends a context is a fault") {
  kernel(1);
  call(Op::wait_context).status = static_cast<std::int16_t>(GENERATE(226, 700, 721, 810, 911));
  CHECK(findings().size() == 1);
}

TEST_CASE_METHOD(Fixture, "an older trace's look-up of an unknown function leaves all in doubt") {
  process.notices.push_back({trace::NoticeKind::unknown_entry_point, 0, "cuLaunchHostFunc"});
  time([&] { kernel(1); });
  read(start, stop, 1);
  CHECK(report().timers.at(0).verdict == "unverified");
}

TEST_CASE_METHOD(Fixture, "an unknown call is in doubt until its thread has waited") {
  const bool waits = GENERATE(false, true);
  call(Op::unknown_call);
  if (waits) wait_all();
  time([&] { kernel(1); });
  read(start, stop, 1);
  CHECK(report().timers.at(0).verdict == (waits ? "ok" : "unverified"));
}

TEST_CASE_METHOD(Fixture, "a second capture into a graph keeps what escaped from the first") {
  constexpr Handle graph = 7;
  constexpr Handle executable = 8;
  const bool is_another_graph = GENERATE(false, true);
  call(Op::begin_capture, side);
  kernel(5);
  call(Op::end_capture, side, graph);
  if (is_another_graph) call(Op::destroy_graph, 0, graph);
  call(Op::begin_capture, side, graph);
  call(Op::end_capture, side, graph);
  call(Op::define_graph, graph, executable).count = 1;
  wait_all();
  time([&] {
    call(Op::launch_graph, legacy, executable);
    activity(1);
  });
  read(start, stop, 1);
  CHECK(findings().empty() == is_another_graph);
}

TEST_CASE_METHOD(Fixture, "a timer's times are medians, and its span includes idle time") {
  for (const double ms : {1.0, 9.0, 2.0}) {
    time([&] {
      kernel(ms);
      now += 20'000'000;
      kernel(1);
    });
    read(start, stop, ms + 20);
  }
  const TimerSummary timer = report().timers.at(0);
  CHECK(timer.runs.size() == 3);
  CHECK(timer.verdict == "ok");
  CHECK(medians_of(timer.runs).reported_ms == 22);
  CHECK(medians_of(timer.runs).gpu_busy_ms == 3);
  CHECK(medians_of(timer.runs).gpu_span_ms.value_or(0) == Approx(21.001));
}

TEST_CASE_METHOD(Fixture, "event-not-ready") {
  record(start);
  kernel(5);
  record(stop);
  fail_to_read(start, stop, 600);
  SECTION("is not excused by a later round that succeeds") {
    time([&] { kernel(5); });
    read(start, stop, 5);
    CHECK(findings() == Strings{"event-not-ready error"});
    CHECK(report().findings[0].count == 1);
  }
  SECTION("is excused by a retry elsewhere") {
    read(start, stop, 5, 3);
    CHECK(findings().empty());
    CHECK(report().timers.size() == 1);
  }
  SECTION("does not blame a retry loop that was interrupted") {
    fail_to_read(start, stop, 600);
    process.header.exited = 0;
    CHECK(findings().empty());
    CHECK(report().timers.at(0).verdict == "unverified");
  }
}

TEST_CASE_METHOD(Fixture, "event-not-synchronized needs a wait that began after the record") {
  record(start);
  kernel(5);
  thread = 2;
  call(Op::wait_context).end += 5000;
  thread = 1;
  record(stop);
  now += 10'000'000;
  read(start, stop, 5);
  CHECK(findings() == Strings{"event-not-synchronized warning"});
}

TEST_CASE_METHOD(Fixture, "event-invalid says which event, and why") {
  std::string title;
  SECTION("never recorded") {
    record(start);
    title = "the stop event was never recorded";
  }
  SECTION("timing disabled") {
    start = event(trace::flag::untimed);
    time([&] { kernel(1); });
    title = "the start event has timing disabled";
  }
  SECTION("destroyed") {
    time([&] { kernel(1); });
    call(Op::destroy_event, 0, stop);
    title = "the stop event does not exist";
  }
  SECTION("another context") {
    time([&] { call(Op::enter_context, 0, 77); });
    title = "the events belong to different contexts";
  }
  fail_to_read(start, stop, 400);
  REQUIRE(findings() == Strings{"event-invalid error"});
  CHECK(report().findings[0].explanation.title == title);
}

TEST_CASE_METHOD(Fixture, "event-order") {
  time([&] { kernel(5); });
  SECTION("swapped events keep their ground truth") {
    read(stop, start, -5);
    CHECK(medians_of(report().findings.at(0).runs).gpu_busy_ms == 5);
  }
  SECTION("one event") { read(stop, stop, 0); }
  CHECK(findings() == Strings{"event-order error"});
}

TEST_CASE_METHOD(Fixture, "events on unordered streams may be recorded in either order") {
  kernel(5, side);
  record(stop, side);
  record(start);
  wait_all();
  read(start, stop, 5);
  CHECK(report().timers.at(0).verdict == "ok");
}

TEST_CASE_METHOD(Fixture, "wrong-stream weighs what is missed") {
  const auto [covered, missed, severity] = GENERATE(table<double, double, std::string>({
      {0.01, 20, "error"},
      {20, 5, "note"},
      {0.001, 0.010, "note"},
  }));
  time([this, covered_ms = covered, missed_ms = missed] {
    kernel(covered_ms);
    kernel(missed_ms, side);
  });
  read(start, stop, covered);
  CHECK(findings() == Strings{"wrong-stream " + severity});
}

TEST_CASE_METHOD(Fixture, "without GPU times, a copy beside a kernel is only a note") {
  time([&] {
    kernel(1);
    call(Op::copy, side);
  });
  read(start, stop, 1);
  switch_off_gpu_times();
  CHECK(findings() == Strings{"wrong-stream note"});
}

TEST_CASE_METHOD(Fixture, "wrong-stream stays silent") {
  double busy_ms = 5;
  SECTION("when the host waits for the other stream before the stop") {
    time([&] {
      kernel(5, side);
      call(Op::wait_queue, side);
    });
  }
  SECTION("on another thread's work") {
    time([&] {
      thread = 2;
      kernel(5, side);
      thread = 1;
    });
  }
  SECTION("on work that has its own timer") {
    const Handle own_start = event();
    const Handle own_stop = event();
    time([&] {
      kernel(1);
      record(own_start, side);
      kernel(5, side);
      record(own_stop, side);
    });
    read(own_start, own_stop, 5, 3);
    busy_ms = 1;
  }
  read(start, stop, busy_ms);
  CHECK(findings().empty());
  CHECK(medians_of(report().timers.at(0).runs).gpu_busy_ms == busy_ms);
}

TEST_CASE_METHOD(Fixture, "an outer timer does not excuse an inner one on the wrong stream") {
  const Handle inner_start = event();
  const Handle inner_stop = event();
  time([&] {
    record(inner_start, side);
    kernel(5);
    record(inner_stop, side);
  });
  read(start, stop, 5);
  read(inner_start, inner_stop, 0.002, 3);
  CHECK(findings() == Strings{"wrong-stream error"});
}

TEST_CASE_METHOD(Fixture, "launch-failed") {
  SECTION("is a note outside a timer, once for each site") {
    for (int i = 0; i < 3; ++i) call(Op::kernel, legacy).status = 1;
    CHECK(findings() == Strings{"launch-failed note"});
    CHECK(report().findings[0].count == 3);
  }
  SECTION("blames an empty timer on a kernel that failed to load earlier") {
    call(Op::load_failed).status = 209;
    time([] {});
    read(start, stop, 0.002);
    CHECK(findings() == Strings{"launch-failed error"});
  }
  SECTION("cannot vouch for another timer after that") {
    call(Op::load_failed).status = 209;
    time([&] { kernel(1); });
    read(start, stop, 1);
    CHECK(report().timers.at(0).verdict == "unverified");
  }
  SECTION("explains a read that a fault broke") {
    record(start);
    kernel(1);
    record(stop);
    call(Op::wait_event, 0, stop).status = 700;
    fail_to_read(start, stop, 700);
    CHECK(findings() == Strings{"launch-failed error"});
  }
}

TEST_CASE_METHOD(Fixture, "a kernel without a record makes the time unknown, not short") {
  time([&] {
    kernel(1);
    call(Op::kernel, legacy);
  });
  read(start, stop, 2);
  CHECK_FALSE(medians_of(report().timers.at(0).runs).gpu_busy_ms.has_value());
  CHECK(report().gaps.at(0).kind == "gpu-times-missing");
}

TEST_CASE_METHOD(Fixture, "activities are joined by key, whatever their order") {
  kernel(7);
  time([&] { kernel(2); });
  kernel(11);
  read(start, stop, 2);
  std::ranges::rotate(activities, activities.begin() + 1);
  std::ranges::reverse(api_calls);
  CHECK(medians_of(report().timers.at(0).runs).gpu_busy_ms == 2);
}

TEST_CASE_METHOD(Fixture, "a runtime call's record finds the driver call inside it, and no other") {
  const auto [shift, reach, is_joined] = GENERATE(table<Nanos, std::uint32_t, bool>(
      {{-400, 700, true}, {400, 700, true}, {400, 100, false}, {-400, 100, false}}));
  kernel(7);
  time([&] { kernel(2); });
  kernel(11);
  read(start, stop, 2);
  api_calls[1].middle += shift;
  api_calls[1].reach = reach;
  CHECK(medians_of(report().timers.at(0).runs).gpu_busy_ms ==
        (is_joined ? std::optional(2.0) : std::nullopt));
}

}  // namespace
}  // namespace gputrace::test
