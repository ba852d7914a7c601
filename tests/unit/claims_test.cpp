// The verdicts on printed numbers, on hand-built traces.

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "launcher/ties/counts.h"
#include "launcher/verdicts/claim_list.h"
#include "launcher/verdicts/last_line.h"
#include "launcher/verdicts/merge.h"
#include "launcher/verdicts/timer_titles.h"
#include "tests/support/catch.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* no_sync = "refuted host-timer-no-sync";

double corrected(const TimingProgram& program, std::size_t claim = 0) {
  return program.report().claims.at(claim).corrected.value_or(0);
}

TEST_CASE_METHOD(TimingProgram,
                 "a rate is judged by its timer, and corrected through its own formula") {
  const bool waits = GENERATE(true, false);
  constexpr double flop = 2.0 * 4096 * 4096 * 4096;
  print("{:.2f} GFLOP/s", flop / time_kernels(4, 5, waits) / 1e6);
  CHECK(claims() == Strings{waits ? "confirmed" : no_sync});
  if (!waits) CHECK(corrected(*this) == Approx(flop / 20 / 1e6).epsilon(0.01));
}

TEST_CASE_METHOD(TimingProgram, "a rate with many digits and no plausible count is not confirmed") {
  time_with_events(5);
  output = "1234.56789 GB/s\n";
  CHECK(claims() == Strings{"unchecked"});
}

TEST_CASE_METHOD(TimingProgram, "a log's line is quoted past its time of day") {
  for (int epoch = 1; epoch <= 2; ++epoch)
    print(fmt::format("02:47:1{0} epoch {0} loss 0.25 took {{:.4f}} ms", epoch),
          time_kernels(1, 5, true));
  const Report judged = report();
  CHECK(judged.claims.at(1).quote.starts_with("epoch 2 loss … took"));
  CHECK(verdict_of(judged).text == "both printed numbers are right");
}

TEST_CASE_METHOD(TimingProgram, "each row of a table stands on its own runs") {
  output = "size  time (ms)\n";
  for (int size = 1; size <= 5; ++size) {
    output += fmt::format("{:<5} {:.4f}\n", 256 * size, time_kernels(1, 3.0 * size, size != 4));
    wait_all();
  }
  CHECK(claims() == Strings{"confirmed", "confirmed", "confirmed", no_sync, "confirmed"});
  CHECK(corrected(*this, 3) == Approx(12).epsilon(0.01));
  CHECK(report().claims[3].quote == "1024 time (ms): " + report().claims[3].text);
}

TEST_CASE_METHOD(TimingProgram,
                 "the best of several runs is corrected to the best of the repaired") {
  is_the_users = true;
  double best = INFINITY;
  for (const double ms : {7.0, 5.0, 6.0}) {
    best = std::min(best, time_kernels(1, ms, ms != 6));
    wait_all();
  }
  print("best {:.6f} ms", best);
  CHECK(claims() == Strings{no_sync});
  CHECK(corrected(*this) == Approx(5).epsilon(0.01));
}

TEST_CASE_METHOD(TimingProgram, "runs that each miss less than the floor are wrong together") {
  const int runs = GENERATE(1, 500);
  double total = 0;
  for (int i = 0; i < runs; ++i) {
    total += time_kernels(1, 0.018, false);
    wait_all();
  }
  print("{:.6f} ms", total / GENERATE_COPY(1, runs));
  CHECK(claims() == Strings{runs > 1 ? no_sync : "doubtful host-timer-no-sync"});
}

TEST_CASE_METHOD(TimingProgram, "wrong-arithmetic") {
  const double total = time_with_events(5, 2, 16);
  const auto [format, factor, truth] =
      GENERATE(table<std::string, double, double>({{"total {} ms", 16, 80},
                                                   {"mean {} ms", 1.0 / 256, 5},
                                                   {"elapsed {} sec", 0, 0.08},
                                                   {"{} ms", 0, 80}}));
  output = fmt::format(fmt::runtime(format), formatted(total * factor, 4));
  CAPTURE(output);
  CHECK(claims() == Strings{"refuted wrong-arithmetic"});
  CHECK(corrected(*this) == Approx(truth).epsilon(0.01));
}

TEST_CASE_METHOD(TimingProgram, "a time that rounds to zero is not cut") {
  output = formatted(time_with_events(5) / 1000, 1) + " s";
  CHECK(claims() == Strings{"confirmed"});
}

TEST_CASE_METHOD(TimingProgram, "a rate that may be made from a miscounted time is not confirmed") {
  const double each = time_with_events(5, 2, 20) / 400;
  output = fmt::format("mean {:.6f} ms, {:.3f} GB/s\n", each, 1024 / each);
  CHECK(claims() == Strings{"refuted wrong-arithmetic", "unchecked"});
}

TEST_CASE_METHOD(TimingProgram, "a divisor is confirmed only if the trace or the label shows it") {
  const double total = time_with_events(5, 2, 10);
  const auto [format, count, verdict] = GENERATE(
      table<std::string, double, std::string>({{"{:.6f} ms per launch", 10, "confirmed"},
                                               {"{:.6f} ms per image", 320, "confirmed"},
                                               {"{:.6f} ms per iteration", 50, "unchecked"},
                                               {"{:.6f} ms per iteration", 1, "unchecked"}}));
  print(format, total / count);
  CAPTURE(output);
  CHECK(claims() == Strings{verdict});
}

TEST_CASE_METHOD(TimingProgram, "a sum of printed times is as good as its parts") {
  const bool waits = GENERATE(true, false);
  const double first = time_with_events(3);
  sleep(1);
  const double second = time_kernels(1, 9, waits);
  wait_all();
  output = fmt::format("copy {} ms\nblur {} ms\ntotal {} ms\n", formatted(first, 4),
                       formatted(second, 4), formatted(first + second, 4));
  CHECK(claims() == (waits ? Strings(3, "confirmed") : Strings{"confirmed", no_sync, no_sync}));
  if (!waits) CHECK(corrected(*this, 2) == Approx(12).epsilon(0.01));
}

TEST_CASE_METHOD(TimingProgram,
                 "a total of timers that are not printed by themselves is judged by each") {
  const bool waits = GENERATE(true, false);
  double total = 0;
  for (int round = 0; round < 3; ++round) {
    total += time_with_events(3);
    const Handle start = event();
    const Handle stop = event();
    record(start);
    kernel(9, waits ? legacy : stream());
    record(stop);
    wait_all();
    read(start, stop, waits ? 9.002 : 0.002, 3);
    total += calls.back().milliseconds;
  }
  print("GPU time {:.5f} ms", total);
  CHECK(claims() == Strings{waits ? "confirmed" : "refuted wrong-stream"});
  if (!waits) CHECK(corrected(*this) == Approx(36).epsilon(0.01));
}

TEST_CASE_METHOD(TimingProgram, "the zeros of failed reads go to the timers in their order") {
  for (const trace::Id site : {2U, 3U}) {
    const Handle start = event();
    const Handle stop = event();
    record(start);
    kernel(10.0 * site);
    record(stop);
    fail_to_read(start, stop, 600, site);
    wait_all();
  }
  output = "blur: 0.00 ms\nsharpen: 0.00 ms\n";
  CHECK(corrected(*this, 0) == Approx(20));
  CHECK(corrected(*this, 1) == Approx(30));
}

TEST_CASE_METHOD(TimingProgram,
                 "a cold first row is doubtful in a sweep, and not in a log of rounds") {
  const bool is_sweep = GENERATE(true, false);
  for (int row = 0; row < 4; ++row) {
    const double ms = time([&] {
      if (row == 0) overhead(trace::OverheadKind::module, 40);
      kernel(5);
      wait_all();
    });
    output += fmt::format("{}, {:.4f} ms\n", is_sweep ? 1024 << row : row, ms);
  }
  CHECK(claims().at(0) == (is_sweep ? "doubtful cold-start" : "confirmed"));
  if (is_sweep) CHECK(corrected(*this) == Approx(5).epsilon(0.01));
}

TEST_CASE_METHOD(TimingProgram, "a whole-run total may hold set-up, and a kernel's time may not") {
  const auto [label, verdict] =
      GENERATE(table<std::string, std::string>({{"Total time", "confirmed"},
                                                {"Elapsed", "confirmed"},
                                                {"Total kernel time", "doubtful cold-start"}}));
  print(label + ": {:.4f} ms", time([&] {
          overhead(trace::OverheadKind::context, 200);
          overhead(trace::OverheadKind::allocation, 1);
          kernel(5);
          wait_all();
        }));
  CHECK(claims() == Strings{verdict});
  CHECK(findings().size() == (verdict == "confirmed" ? 0 : 1));
}

TEST_CASE_METHOD(TimingProgram,
                 "different kernels at one site are different timers, with different titles") {
  for (int round = 0; round < 3; ++round) {
    for (const char* name : {"blur", "sharpen"}) {
      name_kernels(name);
      time_with_events(2);
    }
  }
  const Report found = report();
  REQUIRE(found.timers.size() == 2);
  CHECK(found.timers[1].runs.size() == 3);
  CHECK(titles_of(found.timers).at(1).ends_with("(sharpen)"));
}

TEST_CASE_METHOD(TimingProgram, "the last line calls right only what was confirmed") {
  const double ms = time_with_events(5);
  const auto last_line = [&](const std::string& text) {
    output = text;
    return verdict_of(report()).text;
  };
  const std::string right = fmt::format("blur {:.4f} ms\n", ms);
  CHECK(last_line("") == "the timer waits correctly; no printed number was checked");
  CHECK(last_line("blur 7.7123 ms\n") == "the printed number is unchecked");
  CHECK(last_line(right) == "the printed number is right");
  CHECK(last_line(right + "copy 7.7123 ms\n") == "1 of 2 printed numbers is right, 1 is unchecked");
  CHECK(last_line(right + fmt::format("again {:.4f} s\n", ms)) ==
        "1 of 2 printed numbers is wrong");
}

TEST_CASE_METHOD(TimingProgram,
                 "past the list's limit only confirmed claims are folded into a count") {
  for (std::size_t i = 0; i < most_confirmed_claims + 50; ++i) {
    print("step {:.6f} ms", time_kernels(1, 1, i != most_confirmed_claims + 20));
    wait_all();
  }
  const Report found = report();
  CHECK(found.claim_counts[ClaimVerdict::confirmed] == most_confirmed_claims + 49);
  REQUIRE(found.claims.size() == most_confirmed_claims + 1);
  CHECK(found.claims.back().verdict == ClaimVerdict::refuted);
  CHECK(found.gaps.empty());
}

TEST_CASE_METHOD(TimingProgram, "what was found before recording stopped stands") {
  print("first {:.6f} ms", time_kernels(1, 20, false));
  wait_all();
  recorded_until = now + 2000;
  sleep(1);
  print("second {:.6f} ms", time_kernels(1, 9, true, 20));
  CHECK(claims() == Strings{no_sync, "unchecked"});
  CHECK(report().timers.size() == 1);
}

TEST_CASE("the claims of merged reports keep their timers") {
  std::vector<Report> reports;
  for (const trace::Id site : {10U, 20U}) {
    TimingProgram program;
    program.print("{:.6f} ms", program.time_kernels(1, 5, site == 10, site));
    reports.push_back(program.report());
  }
  const Report merged = merge_reports(reports);
  CHECK(merged.timers.at(merged.claims.at(1).timer.value_or(9)).verdict == "host-timer-no-sync");
  CHECK(verdict_of(merged).text == "1 of 2 printed numbers is wrong");
}

TEST_CASE("the roundest count in a range is found, with the sizes that were printed") {
  const auto near = [](double count, const std::vector<double>& factors) {
    const Count found = roundest_count(count, 1e-6, 0, factors);
    return found.chance < 1e-3 ? found.value : 0;
  };
  CHECK(near(3.0 * (1U << 30U), {}) == Approx(3.0 * (1U << 30U)).epsilon(1e-12));
  CHECK(near(2e3 * 1234567, {}) == 0);
  CHECK(near(2e3 * 1234567, {1234567}) == Approx(2e3 * 1234567).epsilon(1e-12));
}

TEST_CASE_METHOD(TimingProgram, "a loss beside each step's time is no claim") {
  clock_id = CLOCK_REALTIME;
  is_the_users = true;
  for (const double loss : {0.0010, 0.0100, 0.1619, 0.1299, 0.0276, 0.3624}) {
    print("loss {:.4f}", loss);
    print("dt {:.4f} ms", time_kernels(1, 5, true));
    kernel(0.1);
    wait_all();
  }
  clock(10);
  CHECK(claims() == Strings(6, "confirmed"));
}

TEST_CASE_METHOD(TimingProgram, "a simulation's time column is no claim") {
  output = "  Step      Time  Residual  Wall(ms)\n";
  double total = 0;
  for (int step = 1; step <= 5; ++step) {
    const double ms = time_kernels(1, 5, true);
    output += fmt::format("{:6} {:9.5f} {:9.5f} {:9.4f}\n", step, step * 0.00625, 0.3 / step, ms);
    total += ms;
  }
  print("Total time: {:.7f} s", total / 1000);
  CHECK(claims() == Strings(6, "confirmed"));
  CHECK_FALSE(has(report().claims.back().label, "Residual"));
}

TEST_CASE_METHOD(TimingProgram, "a log under a table does not take its headings") {
  output = "name | size | time (ms)\n";
  print("gemm | 4096 | {:.4f}", time_kernels(1, 5, true));
  print("fused gemm 2 | 4096 | {:.4f}", time_kernels(1, 7, true));
  output += "step 1 | loss 0.52 | norm 1.25\nchecksum: 3.25\n";
  CHECK(claims() == Strings(2, "confirmed"));
}

TEST_CASE("a row that is the longest of some runs does not repeat a row that is their shortest") {
  TimingProgram t;
  for (const double ms : {12.0, 11.0, 19.0}) t.print("took {:.5f} ms", t.time_kernels(1, ms, true));
  for (const double ms : {25.0, 21.0, 29.0, 27.0, 23.0})
    t.print("took {:.5f} ms", t.time_kernels(1, ms, true, 20));
  CHECK(t.claims() == std::vector<std::string>(8, "confirmed"));
}

}  // namespace
}  // namespace gputrace::test
