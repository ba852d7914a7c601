// The count of work in rates and means, on hand-built traces.

#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/counting_program.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;
using trace::Precision;

constexpr const char* wrong_count = "refuted wrong-count";

TEST_CASE_METHOD(CountingProgram, "a copy's bytes may be counted in each usual way") {
  const auto [name, unit, count] = GENERATE(table<const char*, std::string, double>({
      {"copy host to device", "GB/s", 1e-9},
      {"copy host to device", "GB/s", 0x1p-30},
      {"copy host to device", "GiB/s", 0x1p-30},
      {"copy host to device", "GB/s", 0x1p-20 / 1000},
      {"copy device to host", "Gbit/s", 8e-9},
      {"copy device to host", "Gbps", 1e-9},
      {"copy device to device", "MB/s", 1e-6},
      {"copy device to device", "MB/s", 2e-6},
  }));
  CAPTURE(name, unit, count);
  const char* const route = name;
  show("{} " + unit, 10.0 * mebibytes_64 * count / time_repeats(10, [&] { copy(route); }));
  CHECK(last_line() == "the printed number is right");
}

TEST_CASE_METHOD(CountingProgram, "a wrong count of bytes gets its true number and its cause") {
  const auto [factor, rule, cause] = GENERATE(table<double, std::string, std::string>({
      {0.25, wrong_count, "4 times too low: elements, not bytes?"},
      {8, wrong_count, "bits, not bytes?"},
      {2, wrong_count, "counted twice"},
      {0.1, wrong_count, "the work of one repeat, over the time of 10?"},
      {1.5, wrong_count, "1.5 times too high."},
      {1e-3, "refuted wrong-unit", "milliseconds taken for seconds?"},
      {1e3, "refuted wrong-unit", "a wrong prefix?"},
  }));
  const double rate = 10.0 * mebibytes_64 / 1e9 / time_repeats(10, [&] { copy(); });
  show("{} GB/s", factor * rate);
  REQUIRE(claims() == Strings{rule});
  CHECK(claim().corrected.value_or(0) == Approx(rate));
  CHECK(has(message(), cause));
}

TEST_CASE("a count is not called wrong if the timer holds anything else") {
  const auto last_line = [](double copies, const auto& beside) {
    CountingProgram t;
    const double seconds = t.time_repeats(10, [&] {
      t.copy();
      beside(t);
    });
    t.show("{} GB/s", copies * mebibytes_64 / 1e9 / seconds);
    return t.last_line();
  };
  const std::string unproved = "the printed number is timed correctly";
  CHECK(last_line(40, [](CountingProgram& t) { t.kernel(1); }) == unproved);
  CHECK(last_line(40, [](CountingProgram& t) { t.wait_all(), t.sleep(2); }) == unproved);
  CHECK(last_line(11, [](CountingProgram&) {}) == unproved);
  const auto download = [](CountingProgram& t) { t.copy("copy device to host"); };
  CHECK(last_line(10, download) == "the printed number is right");
  CHECK(last_line(20, download) == "the printed number is right");
  CHECK(last_line(40, download) == "the printed number is wrong");
}

TEST_CASE_METHOD(CountingProgram, "a rank may print the bandwidth of its whole job") {
  process.notices.push_back({trace::NoticeKind::rank, 0, "4"});
  show("{} GB/s", 40.0 * mebibytes_64 / 1e9 / time_repeats(10, [&] { copy(); }));
  Evidence all = evidence();
  all.processes.front().identity.job_size = 4;
  CHECK(verdict_of(judge(all)).text.starts_with("the printed number is timed correctly"));
}

TEST_CASE_METHOD(CountingProgram,
                 "matrix products give a rate its count and its share of the peak") {
  has_an_h100();
  constexpr double flops = 2.0 * 8192 * 8192 * 8192;
  const double factor = GENERATE(1, 2);
  const double seconds = time_repeats(10, [&] { product(1.4, flops, Precision::bf16); });
  show("{} TFLOPS", factor * 10 * flops / 1e12 / seconds);
  CHECK(claims() == Strings{factor == 1 ? "confirmed" : wrong_count});
  CHECK(claim().work.peak.value_or(Peak{}).of == "bf16");
  CHECK(claim().share_of_peak().value_or(0) == Approx(factor * 785.0 / 1070.5).epsilon(0.01));
}

TEST_CASE_METHOD(CountingProgram, "a graph of matrix products has their operations") {
  constexpr Handle graph = 70;
  constexpr Handle executable = 71;
  const bool has_other_kernel = GENERATE(false, true);
  const Handle own = stream();
  call(Op::begin_capture, own);
  for (int i = 0; i < 3; ++i)
    call(Op::kernel, own, 1U << 30U, trace::flag::captured).count =
        has_other_kernel && i == 1 ? 0 : static_cast<std::uint32_t>(Precision::fp16);
  call(Op::end_capture, own, graph);
  call(Op::define_graph, graph, executable).count = 3;
  const double seconds = time_repeats(4, [&] {
    call(Op::launch_graph, own, executable);
    for (int i = 0; i < 3; ++i) activity(1);
  });
  show("{} GFLOP/s", 4 * 0x1p30 / 1e9 / seconds);
  CHECK(claims() == Strings{has_other_kernel ? "confirmed" : wrong_count});
}

TEST_CASE("a rate of arithmetic is held against the peak of the types that ran") {
  const auto verdict = [](double teraflops, Precision inputs, const std::string& label = "step") {
    CountingProgram t;
    t.has_an_h100();
    const double seconds = t.time_repeats(10, [&] {
      t.name_kernels("product");
      t.product(0.95, 1e9, inputs);
      t.name_kernels("activation");
      t.kernel(0.05);
    });
    t.show(label + ": {} TFLOP/s", teraflops / 100 / seconds);
    return t.claims().at(0);
  };
  CHECK(verdict(900, Precision::bf16) == "confirmed");
  CHECK(verdict(1600, Precision::bf16) == "doubtful impossible-rate");
  CHECK(verdict(1600, Precision::bf16, "2:4 sparse") == "confirmed");
  CHECK(verdict(1600, Precision::fp8) == "confirmed");
  CHECK(verdict(1600, Precision::none) == "confirmed");
  CHECK(verdict(3000, Precision::none) == "doubtful impossible-rate");
}

TEST_CASE("a bandwidth above the memory's is doubtful only if no cache can explain it") {
  const auto verdict = [](double ms, Handle allocation, const std::string& label = "triad") {
    CountingProgram t;
    t.has_an_h100();
    t.overhead(trace::OverheadKind::allocation, 1);
    t.calls.back().object = allocation;
    const double seconds = t.time_repeats(200, [&] { t.kernel(ms); });
    t.show(label + ": {} GB/s", 200 * 4.5 * ms / seconds);
    return t.claims().at(0);
  };
  CHECK(verdict(0.5, 1U << 30U) == "doubtful impossible-rate");
  CHECK(verdict(0.5, 1U << 30U, "L2 read") == "confirmed");
  // The launch moves little, or reads a small array again and again.
  CHECK(verdict(0.01, 1U << 30U) == "confirmed");
  CHECK(verdict(0.5, 1U << 24U) == "confirmed");
}

TEST_CASE("the divisor of a mean is held against the rounds") {
  const auto last_line = [](int launches, double divisor, const std::string& label = "average") {
    CountingProgram t;
    t.show(label + ": {} ms", t.time_kernels(launches, 1.3, true) / divisor);
    return t.last_line();
  };
  CHECK(last_line(73, 73) == "the printed number is right");
  CHECK(last_line(73, 100) == "the printed number is wrong");
  CHECK(last_line(23, 100) == "the printed number is wrong");
  CHECK(last_line(130, 100) == "the printed number is wrong");
  CHECK(last_line(73, 100, "per token") == "the printed number is timed correctly");
  // Three launches make a step, or a launch holds a batch.
  CHECK(last_line(300, 100) == "the printed number is timed correctly");
  CHECK(last_line(32, 1000) == "the printed number is unchecked");
  CHECK(last_line(110, 100) == "the printed number is unchecked");
}

TEST_CASE_METHOD(CountingProgram,
                 "warm-ups that are left out of a sum must be left out of its divisor") {
  const int warm_ups = GENERATE(7, 15);
  const bool has_bug = GENERATE(true, false);
  double total = 0;
  for (int i = 0; i < 30; ++i) {
    const double ms = time_kernels(1, 4, true);
    if (i >= warm_ups) total += ms;
  }
  show("mean: {} ms", divided(total, has_bug ? 30 : 30 - warm_ups));
  REQUIRE(claims() == Strings{has_bug ? wrong_count : "confirmed"});
  if (has_bug) CHECK(claim().corrected.value_or(0) == Approx(total / (30 - warm_ups)));
}

TEST_CASE_METHOD(CountingProgram,
                 "a rate of frames may be upside down, or made from milliseconds") {
  const double seconds = time_kernels(12, 15, true) / 1e3;
  const auto [printed, verdict] = GENERATE_COPY(table<double, std::string>({
      {seconds / 12, "refuted wrong-arithmetic"},
      {1e3 * seconds / 12, "refuted wrong-arithmetic"},
      {12 / (1e3 * seconds), "refuted wrong-unit"},
  }));
  show("fps: {}", printed);
  REQUIRE(claims() == Strings{verdict});
  CHECK(claim().corrected.value_or(0) == Approx(12 / seconds));
}

TEST_CASE_METHOD(CountingProgram, "a rate is not upside down if that takes less than one item") {
  show("parser: {} MB/s", time_kernels(12, 15, true) / 1e3 / 0x1p-24);
  CHECK(claims() == Strings{"unchecked"});
}

TEST_CASE_METHOD(CountingProgram, "a rate of steps is right if it counts the rounds") {
  const auto [unit, verdict] = GENERATE(
      table<std::string, std::string>({{"it/s", "the printed number is right"},
                                       {"images/s", "the printed number is timed correctly"}}));
  show("{} " + unit, 12e3 / time_kernels(12, 15, true));
  CHECK(last_line() == verdict);
}

TEST_CASE_METHOD(CountingProgram, "a mean of rates is doubtful only if it is far from the rate") {
  const double slow_ms = GENERATE(24, 7);
  double seconds = 0;
  double rates = 0;
  for (int i = 0; i < 20; ++i) {
    const double frame = time_kernels(1, i % 2 == 0 ? 6 : slow_ms, true) / 1e3;
    seconds += frame;
    rates += 1 / frame;
  }
  show("Average FPS: {}", rates / 20);
  REQUIRE(claims() == Strings{slow_ms > 10 ? "doubtful wrong-average" : "confirmed"});
  if (slow_ms > 10) CHECK(claim().corrected.value_or(0) == Approx(20 / seconds));
}

TEST_CASE("a sum of times that overlap is doubtful, unless it says that it is one") {
  const auto judged = [](bool are_nested, const std::string& label) {
    CountingProgram t;
    double inner = 0;
    const auto time_inner = [&] { inner = t.time_kernels(1, 6, true, 20); };
    const double outer = t.time([&] {
      t.kernel(4);
      t.wait_all();
      if (are_nested) time_inner();
    });
    if (!are_nested) time_inner();
    t.show("solve: {} ms", outer);
    t.show("smooth: {} ms", inner);
    t.show(label + ": {} ms", outer + inner);
    return t.claim(2);
  };
  CHECK(judged(true, "busy").rule == "wrong-average");
  CHECK(judged(true, "busy").corrected.value_or(0) == Approx(10).epsilon(0.01));
  CHECK(judged(true, "sum of both").verdict == ClaimVerdict::confirmed);
  CHECK(judged(false, "busy").verdict == ClaimVerdict::confirmed);
}

TEST_CASE_METHOD(CountingProgram, "a total that is not reset holds the rows before it") {
  const bool is_reset = GENERATE(true, false);
  double total = 0;
  for (const int size : {1, 2, 4}) {
    launch_size = static_cast<std::uint32_t>(size);
    if (is_reset) total = 0;
    for (int i = 0; i < 10; ++i) total += time_kernels(1, size, true);
    show(fmt::format("size {}: {{}} ms per call", size), total / 10);
  }
  const std::string later = is_reset ? "confirmed" : "doubtful wrong-average";
  REQUIRE(claims() == Strings{"confirmed", later, later});
  if (!is_reset) CHECK(claim(2).corrected.value_or(0) == Approx(4).epsilon(0.01));
}

}  // namespace
}  // namespace gputrace::test
