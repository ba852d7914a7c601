// The rules about which work a timer holds, and how much of it.
#include "tests/support/catch.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

using Verdicts = std::vector<std::string>;

constexpr Handle graph = 7;
constexpr Handle executable = 8;

/// Captures `inside` kernels of 0.1 ms, while one of `outside_ms` goes to another stream.
TimingProgram replaying(std::uint32_t inside, double outside_ms, const std::string& label) {
  TimingProgram t;
  const Handle captured = t.stream();
  t.call(Op::begin_capture, captured);
  if (outside_ms > 0) t.kernel(outside_ms, t.stream());
  t.call(Op::end_capture, captured, graph);
  t.call(Op::define_graph, graph, executable).count = inside;
  t.wait_all();
  const double ms = t.time([&] {
    for (int i = 0; i < 20; ++i) {
      t.call(Op::launch_graph, captured, executable);
      if (inside > 0) t.activity(0.1);
    }
    t.wait_all();
  });
  t.print(label + ": {:.7f} ms", ms / 20);
  return t;
}

TEST_CASE("a kernel that misses a capture is missing from every replay") {
  const Report report = replaying(1, 3, "replay").report();
  REQUIRE(report.claims.size() == 1);
  CHECK(report.claims[0].rule == "escaped-work");
  CHECK(report.claims[0].corrected.value_or(0) == Approx(3.1).epsilon(0.02));
  CHECK(replaying(1, 0, "replay").claims() == Verdicts{"confirmed"});
  CHECK(replaying(1, 0.002, "replay").claims() == Verdicts{"confirmed"});
}

TEST_CASE("the time of an empty graph is refuted, unless its label says that it is empty") {
  CHECK(replaying(0, 0, "replay").claims() == Verdicts{"refuted escaped-work"});
  CHECK(replaying(0, 0, "empty graph").claims() == Verdicts{"confirmed"});
}

/// A thread that is started in the timer launches five kernels after it, `pause_ms` apart.
TimingProgram with_late_thread(double kernel_ms, double pause_ms, bool starts_inside = true) {
  TimingProgram t;
  Nanos started = t.now;
  const double ms = t.time([&] {
    t.kernel(1);
    if (starts_inside) started = t.now;
    t.wait_all();
  });
  t.thread = 2;
  t.call(Op::thread_started, 1, static_cast<Handle>(started));
  for (int i = 0; i < 5; ++i) {
    t.sleep(pause_ms);
    t.kernel(kernel_ms);
  }
  t.wait_all();
  t.print("step: {:.6f} ms", ms);
  t.is_the_users = true;
  return t;
}

TEST_CASE("a thread that outlives the timer takes its work along, but a heartbeat has none") {
  const Report report = with_late_thread(8, 0.1).report();
  REQUIRE(report.claims.size() == 1);
  CHECK(report.claims[0].rule == "escaped-work");
  CHECK(report.claims[0].corrected.value_or(0) == Approx(41.1).epsilon(0.02));
  CHECK(with_late_thread(0.2, 100).claims() == Verdicts{"confirmed"});
  CHECK(with_late_thread(8, 0.1, false).claims() == Verdicts{"confirmed"});
}

TEST_CASE("an average over one heavy run and many light ones is doubtful") {
  const auto verdicts = [](int heavy_launches, double heavy_ms, bool prints_sum) {
    TimingProgram t;
    double total = 0;
    for (int i = 0; i < 15; ++i)
      total += t.time_kernels(i == 0 ? heavy_launches : 1, i == 0 ? heavy_ms : 0.05, true);
    t.print(prints_sum ? "total {:.6f} ms" : "mean {:.6f} ms", prints_sum ? total : total / 15);
    return t.claims();
  };
  CHECK(verdicts(15, 2, false) == Verdicts{"doubtful uneven-work"});
  CHECK(verdicts(15, 2, true) == Verdicts{"confirmed"});
  // One input may simply be larger than the others.
  CHECK(verdicts(1, 30, false) == Verdicts{"confirmed"});
}

TEST_CASE("the best of one heavy run and many light ones is doubtful") {
  TimingProgram t;
  double best = t.time_with_events(4, 2, 8);
  for (int i = 0; i < 7; ++i) best = std::min(best, t.time_with_events(0.001));
  t.print("best of 8: {:.6f} ms", best);
  CHECK(t.claims() == Verdicts{"doubtful uneven-work"});
}

TEST_CASE("a rate beyond a known device is refuted, unless another finding explains it") {
  const auto verdicts = [](const char* device, const std::string& line, bool waits = true) {
    TimingProgram t;
    t.process.notices.push_back({trace::NoticeKind::device, 0, device});
    const double ms = t.time_kernels(1, 5, waits);
    t.print("{:.6f} ms", ms);
    t.print(line, 5 / ms);
    return t.claims().at(1);
  };
  const char* const h100 = "9 0 132 1980000";
  CHECK(verdicts(h100, "{:.7f}e4 TFLOP/s") == "refuted impossible-rate");
  // A figure that no timer explains may only be quoted.
  CHECK(verdicts(h100, "29310.5 TFLOP/s") == "unchecked");
  CHECK(verdicts(h100, "{:.7f}e5 GB/s") == "refuted impossible-rate");
  CHECK(verdicts(h100, "{:.7f}e3 TFLOPS") == "confirmed");
  CHECK(verdicts(h100, "{:.7f}e5 Gbit/s") == "confirmed");
  CHECK(verdicts("99 0 132 1980000", "{:.7f}e5 TFLOP/s") == "confirmed");
  CHECK(verdicts(h100, "{:.7f}e3 TFLOP/s", false) == "refuted host-timer-no-sync");
}

TEST_CASE("an input may be prefetched on a side stream, but no result or kernel hidden there") {
  const auto verdicts = [](const char* name, trace::ActivityKind kind) {
    TimingProgram t;
    const Handle own = t.stream();
    const Handle side = t.stream();
    const double ms = t.time([&] {
      t.kernel(5, own);
      t.name_kernels(name);
      t.call(kind == trace::ActivityKind::kernel ? Op::kernel : Op::copy, side);
      t.activity(20, kind);
      t.call(Op::wait_queue, own).end = t.now + 5'010'000;
      t.sleep(5.02);
    });
    t.wait_all();
    t.print("compute: {:.6f} ms", ms);
    return t.claims();
  };
  CHECK(verdicts("copy host to device", trace::ActivityKind::copy) == Verdicts{"confirmed"});
  CHECK(verdicts("copy device to host", trace::ActivityKind::copy) ==
        Verdicts{"refuted host-timer-no-sync"});
  CHECK(verdicts("hidden", trace::ActivityKind::kernel) == Verdicts{"refuted host-timer-no-sync"});
}

TEST_CASE_METHOD(TimingProgram, "no work is a gap only if part of the run was not recorded") {
  process.notices.push_back({trace::NoticeKind::device, 0, "9 0 132 1980000"});
  CHECK(report().gaps.empty());
  process.notices.push_back({trace::NoticeKind::partial, 0, ""});
  const Report found = report();
  REQUIRE(found.gaps.size() == 1);
  CHECK(found.gaps[0].kind == "nothing-recorded");
}

}  // namespace
}  // namespace gputrace::test
