// What the report says without --verbose, and which advice it gives.

#include "launcher/formats/terminal.h"
#include "launcher/support/text.h"
#include "launcher/symbols/kernel_names.h"
#include "launcher/verdicts/judged_run.h"
#include "tests/support/catch.h"
#include "tests/support/counting_program.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;

TEST_CASE_METHOD(CountingProgram,
                 "a sweep is one row, with the GPU's time beside its last number") {
  for (int size = 1; size <= 200; ++size) {
    launch_size = static_cast<std::uint32_t>(size);
    show(fmt::format("n={}: {{}} ms", size), time_kernels(4, 0.5 * size, true) / 4);
  }
  const std::string text = terminal_report(report(), false);
  CHECK(occurrences(text, "\n") <= 20);
  CHECK(has(text, "confirmed (all 200)  100.000 ms"));
  CHECK(has(text, "top 3 of 200"));
  CHECK(claim(199).gpu_ms().value_or(0) == Approx(100));
  CHECK(occurrences(terminal_report(report(), false, {.is_verbose = true}), "confirmed") == 200);
}

TEST_CASE_METHOD(CountingProgram, "a wrong row of a sweep is not folded away") {
  for (int size = 1; size <= 50; ++size) {
    show(fmt::format("n={}: {{}} ms", size), time_kernels(1, 2.0 * size, size != 17));
    wait_all();
  }
  const std::string text = terminal_report(report(), false);
  CHECK(has(text, "\nn=17: "));
  CHECK(has(text, "confirmed (all 49)"));
}

TEST_CASE_METHOD(CountingProgram, "a flush and a warm-up that no timer holds are left out") {
  name_kernels("_Z5flushv");
  kernel(90);
  wait_all();
  name_kernels("_Z4stepv");
  kernel(0.001);
  wait_all();
  show("{} ms", time_kernels(1, 5, true));
  CHECK(has(terminal_report(report(), false), "step()              1  5.000 ms  5.000 ms"));
  CHECK_FALSE(has(terminal_report(report(), false), "flush()"));
}

TEST_CASE("a label is not cut inside a bracket, and a kernel's name has no noise") {
  CHECK(shorten_label("copy (pinned, 64 MiB)", 14) == "copy …");
  CHECK(shorten_label("copy (a) and more", 14) == "copy (a) and…");
  CHECK(shorten_label("size 16777216 speedup", 12) == "size …");
  const std::string name = "void (anonymous namespace)::softmax<4>(float*)";
  CHECK(KernelNames({&name, 1}).of(name) == "softmax<4>(float*)");
}

TEST_CASE_METHOD(CountingProgram, "the second label of a line stands without the first") {
  const double before = time_kernels(1, 27, true);
  const double after = time_kernels(1, 4, true, 20);
  output = fmt::format("unfused: {} ms, fused: {} ms\n", formatted(before, 3), formatted(after, 3));
  CHECK(claim(1).quote.starts_with("fused: 4.0"));
}

TEST_CASE_METHOD(CountingProgram, "a table's row is named by its name and its size") {
  output = "direction,bytes,time_ms\n";
  show("d2h,4096,{}", time_kernels(1, 4, true));
  CHECK(claim().quote.starts_with("d2h 4096 time_ms: 4.0"));
}

TEST_CASE("a power cap is noted only if it takes 5% off the clock") {
  const auto notes = [](unsigned lowest_mhz) {
    CountingProgram t;
    t.time_kernels(1, 5, true);
    Evidence evidence = t.evidence();
    for (const unsigned mhz : {1980U, lowest_mhz})
      evidence.conditions.samples.push_back({.time = t.now, .throttle_bits = 4, .sm_mhz = mhz});
    return judge(evidence).findings.size();
  };
  CHECK(notes(1965) == 0);
  CHECK(notes(1455) == 1);
}

}  // namespace
}  // namespace gputrace::test
