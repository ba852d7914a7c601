// Ratios, their two sides, and the conditions that spoil a number, on hand-built traces.

#include "launcher/counts/kernels.h"
#include "launcher/output/label.h"
#include "launcher/verdicts/judged_run.h"
#include "tests/support/catch.h"
#include "tests/support/counting_program.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;
using trace::Precision;

constexpr const char* unfair = "doubtful unfair-comparison";

TEST_CASE("each way to write a ratio is tied, and corrected through its own form") {
  using Form = double (*)(double);
  const auto [format, form] = GENERATE(table<std::string, Form>({
      {"speedup: {}", [](double q) { return q; }},
      {"{}x", [](double q) { return q; }},
      {"Beschleunigung {}×", [](double q) { return q; }},
      {"it is {} times faster", [](double q) { return q; }},
      {"{}% faster", [](double q) { return 100 * (q - 1); }},
      {"{}% saved", [](double q) { return 100 * (1 - 1 / q); }},
      {"{} % of cuBLAS", [](double q) { return 100 / q; }},
      {"gain {}", [](double q) { return q; }},
  }));
  const bool waits = GENERATE(true, false);
  CAPTURE(format, waits);
  CountingProgram t;
  const double before = t.time_kernels(1, 30, true);
  const double after = t.time_kernels(1, 12, waits, 20);
  t.wait_all();
  t.show(format, form(before / after));
  REQUIRE(t.claims() == Strings{waits ? "confirmed" : "refuted host-timer-no-sync"});
  CHECK(kind_of(t.claim()) == "ratio");
  CHECK(t.claim().timers.size() == 2);
  if (!waits) CHECK(t.claim().corrected.value_or(0) == Approx(form(2.5)).epsilon(0.01));
}

TEST_CASE_METHOD(CountingProgram,
                 "a speed-up that no timers give is unchecked, and a size is no claim") {
  time_kernels(1, 30, true);
  time_kernels(1, 12, true, 20);
  show("speedup: {}x", 2.4971234567);
  show("accuracy: {}%", 40.0123456789);
  output += "matrix: 64 x 64, 3x3 filter, on 2x H100\nbaseline speedup: 1.00x\n";
  CHECK(claims() == Strings{"unchecked"});
}

TEST_CASE_METHOD(CountingProgram,
                 "a column of speed-ups is tied by its digits to the times beside it") {
  for (const int size : {1, 2, 3}) {
    const double slow = time_kernels(1, 7.3 * size, true);
    const double fast = time_kernels(1, 2.1 * size + 1, size != 2, 20);
    wait_all();
    output += fmt::format("n={} old {:.5f} ms new {:.5f} ms speedup {:.3f}x\n", size, slow, fast,
                          slow / fast);
  }
  const Strings all = claims();
  REQUIRE(all.size() == 9);
  CHECK(Strings{all[2], all[5], all[8]} ==
        Strings{"confirmed", "refuted host-timer-no-sync", "confirmed"});
}

TEST_CASE_METHOD(CountingProgram,
                 "a share of a peak is as wrong as its rate, and cannot pass 100%") {
  const auto [peak, waits, verdict] =
      GENERATE(table<double, bool, std::string>({{989, true, "confirmed"},
                                                 {989, false, "refuted host-timer-no-sync"},
                                                 {312, true, "doubtful impossible-rate"}}));
  const bool prints_rate = GENERATE(true, false);
  const double rate = 0x1p43 / 1e9 / time_kernels(2, 6, waits);
  wait_all();
  if (prints_rate) show("{} TFLOP/s", rate);
  show("MFU: {}%", 100 * rate / peak);
  REQUIRE(claims().size() == (prints_rate ? 2 : 1));
  CHECK(claims().back() == (prints_rate ? verdict : "unchecked"));
}

TEST_CASE("totals of unequal repeats are unfair only if the kernels are the same") {
  const auto judged = [](const char* other_kernel) {
    CountingProgram t;
    const double before = t.time_kernels(40, 5, true);
    t.name_kernels(other_kernel);
    t.show("speedup: {}x", before / t.time_kernels(10, 5, true));
    return t.claim();
  };
  CHECK(judged("_Z4spind").rule == "unfair-comparison");
  CHECK(judged("_Z4spind").corrected.value_or(0) == Approx(1).epsilon(0.01));
  CHECK(judged("batched").verdict == ClaimVerdict::confirmed);
  CHECK(has(judged("batched").remark, "its sides differ in repeats"));
}

TEST_CASE_METHOD(CountingProgram, "a best against a mean is unfair if that moves the ratio") {
  const double slow_ms = GENERATE(30, 11);
  double sum = 0;
  double best = 1e9;
  for (int i = 0; i < 6; ++i) sum += time_kernels(1, i % 2 == 0 ? 20 : 2 * slow_ms, true);
  for (int i = 0; i < 6; ++i)
    best = std::min(best, time_kernels(1, i % 2 == 0 ? 10 : slow_ms, true, 20));
  show("{}x faster", sum / 6 / best);
  REQUIRE(claims() == Strings{slow_ms > 20 ? unfair : "confirmed"});
  if (slow_ms > 20) CHECK(claim().corrected.value_or(0) == Approx(2).epsilon(0.01));
}

TEST_CASE("TF32 on one side is unfair unless the output says so") {
  const auto verdicts = [](const char* kernel, Precision inputs, const std::string& heading) {
    CountingProgram t;
    t.name_kernels("sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize128x128x8_ffma");
    const double before = t.time_repeats(5, [&] { t.product(2.7, 1e9, Precision::fp32); });
    t.name_kernels(kernel);
    const double after = t.time_repeats(5, [&] { t.product(0.4, 1e9, inputs); });
    t.output = heading;
    t.show("speedup: {}x", before / after);
    return t.claims();
  };
  const char* const tf32 = "sm90_xmma_gemm_f32f32_tf32f32_f32_nn_n_tilesize128x128x32";
  CHECK(verdicts(tf32, Precision::fp32, "") == Strings{unfair});
  CHECK(verdicts(tf32, Precision::fp32, "FP32 against TF32\n") == Strings{"confirmed"});
  CHECK(verdicts("nvjet_tst_256x128", Precision::bf16, "") == Strings{"confirmed"});
}

TEST_CASE_METHOD(CountingProgram, "a flush on one side is unfair to the same kernel") {
  has_an_h100();
  double cold = 0;
  double warm = 0;
  for (int i = 0; i < 5; ++i) {
    launch_size = 256U << 20U;
    call(Op::memset, legacy);
    activity(0.1, trace::ActivityKind::memset);
    wait_all();
    launch_size = 8;
    cold += time_kernels(1, 0.4, true);
  }
  for (int i = 0; i < 5; ++i) warm += time_kernels(1, 0.2, true, 20);
  show("speedup: {}x", cold / warm);
  CHECK(claims() == Strings{unfair});
}

TEST_CASE_METHOD(CountingProgram, "a faster kernel that loses on launch cost is told so") {
  const double theirs = time_repeats(100, [&] { kernel(0.0089); });
  name_kernels("mine");
  const double mine = time_repeats(100, [&] {
    sleep(0.018);
    kernel(0.0047);
  });
  show("speedup: {}x", theirs / mine);
  CHECK(claim().verdict == ClaimVerdict::confirmed);
  CHECK(claim().value < 0.5);
  CHECK(
      has(claim().remark, "it is 1.89, so the side with the faster kernels loses on launch cost"));
}

TEST_CASE_METHOD(CountingProgram, "a sum may hold a printed time of the CPU's") {
  const double read = time([&] { sleep(3); }, 30);
  const double solve = time_kernels(1, 5, true);
  show("read: {} ms", read);
  show("solve: {} ms", solve);
  show("both: {} ms", read + solve);
  CHECK(claims() == Strings{"confirmed", "confirmed"});
}

TEST_CASE_METHOD(CountingProgram, "a cold first row is doubtful if its size stands above it") {
  for (const int size : {32, 128, 512}) {
    output += fmt::format("(rows={})\n", size);
    show("Average time: {} ms", time([&] {
           if (size == 32) overhead(trace::OverheadKind::module, 30);
           kernel(size / 100.0);
           wait_all();
         }));
  }
  CHECK(claims() == Strings{"doubtful cold-start", "confirmed", "confirmed"});
}

TEST_CASE_METHOD(CountingProgram,
                 "a graph that is recorded in a timer is set-up, and an update is not") {
  constexpr Handle graph = 70;
  constexpr Handle executable = 71;
  const bool is_an_update = GENERATE(false, true);
  const Handle own = stream();
  const auto capture = [&] {
    call(Op::begin_capture, own);
    call(Op::kernel, own, 0, trace::flag::captured);
    sleep(24);
    call(Op::end_capture, own, graph);
    call(Op::define_graph, graph, executable).count = 1;
  };
  if (is_an_update) capture();
  show("{} ms/iter", time([&] {
                       capture();
                       for (int i = 0; i < 50; ++i) {
                         call(Op::launch_graph, own, executable, 0, 3);
                         activity(0.15);
                       }
                       wait_all();
                     }) / 50);
  REQUIRE(claims() == Strings{is_an_update ? "confirmed" : "doubtful cold-start"});
  if (!is_an_update) CHECK(claim().corrected.value_or(0) == Approx(0.15).epsilon(0.05));
}

TEST_CASE("the name of a compiled variant does not excuse its set-up") {
  for (const char* variant : {"compiled: ms", "torch.compile: ms", "jit: ms/iter", "jitted step"})
    CHECK_FALSE(label_of(variant).means_set_up);
  for (const char* set_up : {"compile: s", "torch.compile time", "compiled in s", "JIT: ms",
                             "compilation per kernel", "first compiled call"})
    CHECK(label_of(set_up).means_set_up);
}

TEST_CASE("the program's own profiler spoils only runs that are bound by their launches") {
  const auto verdicts = [](double wait_ms, const std::string& label) {
    CountingProgram t;
    t.process.notices.push_back({.kind = trace::NoticeKind::cupti_handed_over});
    t.show(label + ": {} ms", t.time([&] {
      for (int i = 0; i < 150; ++i) {
        t.call(Op::kernel, legacy);
        t.sleep(0.02);
      }
      t.call(Op::wait_context).end += static_cast<Nanos>(wait_ms * 1e6);
      t.sleep(wait_ms + 0.001);
    }));
    return t.claims();
  };
  CHECK(verdicts(0.01, "latency") == Strings{"doubtful profiler-on"});
  CHECK(verdicts(0.01, "latency with the profiler") == Strings{"confirmed"});
  CHECK(verdicts(5, "latency") == Strings{"confirmed"});
}

TEST_CASE("another process makes a number doubtful if the kernels show its turns") {
  const auto judged = [](unsigned others, int turns) {
    CountingProgram t;
    int launches = 0;
    t.show("{} ms", 1e3 * t.time_repeats(40, [&] { t.kernel(launches++ < turns ? 2.25 : 0.25); }));
    Evidence evidence = t.evidence();
    evidence.conditions.samples.push_back({.time = t.now, .other_processes = others});
    return judge(evidence).claims.at(0);
  };
  CHECK(judged(1, 5).rule == "unstable-conditions");
  CHECK(judged(1, 5).corrected.value_or(0) == Approx(10).epsilon(0.01));
  CHECK(judged(1, 0).verdict == ClaimVerdict::confirmed);
  CHECK(judged(0, 5).verdict == ClaimVerdict::confirmed);
}

TEST_CASE_METHOD(CountingProgram, "the turns of the program's own streams are no other process's") {
  const Handle first = stream();
  const Handle second = stream();
  const bool is_delayed = GENERATE(true, false);
  show("{} ms", 1e3 * time_repeats(1, [&] {
                  for (int i = 0; i < 9; ++i) kernel(1, first);
                  kernel(is_delayed ? 1 : 11, first);
                  // A later launch overtakes that kernel, or runs beside it.
                  call(Op::kernel, second, 0, 0, 3);
                  activity(10);
                  auto& last = activities.back();
                  auto& slowed = activities[activities.size() - 2];
                  const Nanos end = last.end;
                  last.end = (last.start = slowed.start) + 10'000'000;
                  if (is_delayed) slowed.start = last.end, slowed.end = end;
                }));
  Evidence all = evidence();
  all.conditions.samples.push_back({.time = now, .other_processes = 1});
  CHECK(judge(all).claims.at(0).verdict == ClaimVerdict::confirmed);
}

TEST_CASE_METHOD(CountingProgram, "a flush counts though the input is written after it") {
  has_an_h100();
  const std::uint32_t bytes = GENERATE(256U << 20U, 1U << 20U);
  for (int i = 0; i < 4; ++i) {
    launch_size = bytes;
    call(Op::memset, legacy);
    activity(0.1, trace::ActivityKind::memset);
    kernel(0.01);
    time_with_events(0.02);
  }
  const Evidence all = evidence();
  CHECK(flushes_cache(JudgedRun(all).measured.timers.at(0).runs) == (bytes > 1U << 20U));
}

}  // namespace
}  // namespace gputrace::test
