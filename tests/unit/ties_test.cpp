// What proves that a number comes from a timer, and what does not.

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "launcher/support/statistics.h"
#include "launcher/ties/chance.h"
#include "launcher/ties/formula.h"
#include "launcher/verdicts/own_numbers.h"
#include "tests/support/catch.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* unwaited = "refuted host-timer-no-sync";

struct Program : TimingProgram {
  Program() { is_the_users = true; }

  /// The next timer starts with the GPU at rest.
  double time_alone(double ms, bool waits, trace::Id site = 10) {
    const double measured = time_kernels(1, ms, waits, site);
    wait_all();
    return measured;
  }

  /// Each as "basis: formula".
  [[nodiscard]] Strings proofs() const {
    Strings all;
    for (const JudgedClaim& claim : report().claims)
      all.push_back(claim.basis ? fmt::format("{}: {}", name_of(*claim.basis), claim.formula) : "");
    return all;
  }
};

TEST_CASE_METHOD(Program, "one digit proves nothing, and the value behind it does") {
  const double ms = time_alone(3, true);
  print("{:.0f} ms", ms);
  CHECK(claims() == Strings{"unchecked"});
  output = formatted(ms, 0) + " ms\n";
  CHECK(claims() == Strings{"confirmed"});
  CHECK(proofs() == Strings{"value: a.cu:10-11"});
}

TEST_CASE_METHOD(Program, "the only number is not given to the only timer") {
  time_alone(30, GENERATE(true, false));
  output = GENERATE("camera: 29.97 FPS", "copy: 0 ms", "4100 tokens/s", "0.02 ms per image");
  CHECK(claims() == Strings{"unchecked"});
}

TEST_CASE_METHOD(Program, "digits that fit do not count once the full value says otherwise") {
  const double ms = time_alone(25.6, true);
  print("step {:.1f} ms", ms);
  CHECK(proofs() == Strings{"digits: a.cu:10-11"});
  const double other = GENERATE_COPY(ms + 0.0012345678912, std::round(10 * ms) / 10);
  output = "step " + formatted(other, 1) + " ms";
  CHECK(claims() == Strings{"unchecked"});
}

TEST_CASE_METHOD(Program, "a constant is not taken for a time that was cut to whole milliseconds") {
  for (int run = 0; run < 5; ++run) time_alone(1.4, true);
  output = "previous release: " + formatted(5, 3) + " ms";
  CHECK(claims() == Strings{"unchecked"});
}

TEST_CASE_METHOD(Program, "a value of four digits is tied only to the run that has just ended") {
  output = "upload: " + formatted(time_alone(8, true), 2) + '\n';
  // One short time in ten ends in a zero, and all do on a clock that counts in steps of 10 ns.
  const double start = clock(10);
  const Nanos began = now;
  kernel(30);
  now = began + 19'730;
  const double ms = clock(11) - start;
  wait_all();
  const bool is_at_once = GENERATE(true, false);
  const auto print_it = [&] {
    output += "kernel: " + formatted(std::round(ms * 1e6) / 1e6, 2) + '\n';
  };
  if (is_at_once) print_it();
  const double last = time_alone(3, true);
  if (!is_at_once) print_it();
  output += "download: " + formatted(last, 2) + '\n';
  CHECK(claims() == (is_at_once ? Strings{"confirmed", unwaited, "confirmed"}
                                : Strings{"confirmed", "confirmed"}));
}

TEST_CASE_METHOD(Program, "a rate is not tied to a time that is only a multiple of its own") {
  // The program's clock counts steps of 256 ns, and the rate is made from 43 of them.
  const double ms = time([&] {
    const Nanos start = now;
    kernel(3);
    wait_all();
    now = start + Nanos{43} * 331 * 256 - 1000 - static_cast<Nanos>(std::mt19937(random)() % 9000);
  });
  REQUIRE(ms == Approx(43 * 331 * 256e-6).epsilon(1e-9));
  output = formatted(1e6 / (43 * 256e-9), 1) + " items/s";
  CHECK(claims() == Strings{"unchecked"});
  output = formatted(1e9 / ms, 1) + " items/s";
  CHECK(claims() == Strings{"confirmed"});
}

TEST_CASE_METHOD(Program, "a formula names its statistic and its runs") {
  double sum = 0;
  for (int run = 0; run < 12; ++run) {
    const double ms = time_kernels(4, 2, true);
    if (run >= 2) sum += ms;
  }
  output = formatted(sum / 10 / 4, 2) + " ms";
  CHECK(proofs() == Strings{"value: mean of a.cu:10-11, runs 3-12 / 4"});
}

TEST_CASE_METHOD(Program, "a division shows a rate's timer and its count, with or without a unit") {
  std::vector<double> rates;
  for (const bool waits : {true, false, true})
    rates.push_back(divided(1234567, divided(time_alone(40, waits), 1000)) * 1e-6);
  const std::string unit = GENERATE(" MB/s", "");
  for (const std::size_t run : {2U, 1U, 0U})
    output += fmt::format("{} {}{}\n", std::string(run + 1, 'x'), formatted(rates[run], 0), unit);
  CHECK(claims() == Strings{"confirmed", unwaited, "confirmed"});
  CHECK(proofs().at(0) == "value: 1.23457 / a.cu:10-11, run 3");
  CHECK(report().claims.at(1).is_rate);
  CHECK(report().claims.at(1).corrected.value_or(0) == Approx(1.234567 / 0.04).epsilon(0.01));
}

TEST_CASE_METHOD(Program, "a rate is tied if the clock's milliseconds are held in a double") {
  now = Nanos{GENERATE(3, 300)} * 86'400'000'000'000 + 123'456;
  output = formatted(3 / time_alone(5, false), 1) + " GB/s";
  CHECK(claims() == Strings{unwaited});
}

TEST_CASE_METHOD(Program, "a ratio of two times is not taken for a rate") {
  const double slow = time_alone(8, false);
  const double fast = time_alone(4, true, 20);
  output = "ratio " + formatted(GENERATE(true, false) ? divided(slow, fast) : slow / fast, 4);
  CHECK(proofs() == Strings{"value: a.cu:10-11 / a.cu:20-21"});
}

TEST_CASE_METHOD(Program, "a size is no rate, though it makes a round count with a round time") {
  const double start = clock(10);
  kernel(4);
  wait_all();
  now = static_cast<Nanos>((start + 8) * 1e6);
  print("{:.3f} ms", clock(11) - start);
  output += "N (GB/s)\n" + formatted(67108864, 1);
  CHECK(claims() == Strings{"confirmed", "unchecked"});
}

TEST_CASE_METHOD(Program, "a column convinces where one of its cells does not") {
  for (const double ms : {31.0, 17.0, 44.0, 12.0, 27.0, 65.0, 38.0})
    print("{:.0f} ms", time_alone(ms, true));
  CHECK(claims() == Strings(7, "confirmed"));
  output = "17 ms";
  CHECK(claims() == Strings{"unchecked"});
}

TEST_CASE_METHOD(Program, "among thousands of other durations, none is tied for being equal") {
  time_alone(5, true);
  for (int i = 0; i < 4000; ++i) print("request took {:.3f} ms", 3 + (i * 7 % 4000) / 1000.0);
  CHECK(report().claim_counts[ClaimVerdict::unchecked] == 4000);
}

TEST_CASE_METHOD(Program,
                 "short times in any order, as ranks print them, are tied by their values") {
  std::vector<double> times(40);
  for (double& ms : times) ms = std::round(time_alone(1, false) * 1e6) / 1e6;
  std::ranges::shuffle(times, random);
  for (const double ms : times) output += "took " + formatted(ms, 6) + " ms\n";
  CHECK(claims() == Strings(40, unwaited));
}

TEST_CASE_METHOD(Program, "a failed read leaves whatever its variable held") {
  const Handle start = event();
  const Handle stop = event();
  record(start);
  kernel(20);
  record(stop);
  fail_to_read(start, stop, 600, 2);
  const float left = GENERATE(0.0F, 4.59163e-41F, 1234.567F);
  calls.back().milliseconds = left;
  wait_all();
  output = formatted(left, 5) + "ms";
  CHECK(claims() == Strings{"refuted event-not-ready"});
  CHECK(report().claims.at(0).basis == Basis::failed_read);
  CHECK(report().claims.at(0).corrected.value_or(0) == Approx(20));
}

TEST_CASE_METHOD(Program, "a timer that lacks its wait is an error once its interval is divided") {
  const double ms = time_alone(30, false);
  CHECK(findings() == Strings{"host-timer-no-sync warning"});
  output = "mfu " + formatted(divided(0.0371, ms / 1000 + 1e-15), 1) + "%";
  CHECK(findings() == Strings{"host-timer-no-sync error"});
}

TEST_CASE_METHOD(Program, "a whole number of zero is unchecked, and its timer is still an error") {
  time_alone(30, false);
  output = "took 0 ms";
  CHECK(claims() == Strings{"unchecked"});
  CHECK(findings() == Strings{"host-timer-no-sync error"});
}

TEST_CASE_METHOD(Program, "a number that is meant to be the host's time has the GPU's beside it") {
  output = "time used by CPU in API calls: " + formatted(time_alone(40, false), 6);
  REQUIRE(claims() == Strings{"confirmed"});
  CHECK(report().claims[0].remark == "it is the host's time, and the GPU took 40.000 ms");
}

TEST_CASE_METHOD(Program, "each row of a long running mean gets the verdict that its runs give") {
  constexpr int steps = 6000;
  constexpr int unwaited_step = 2000;
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    sum += step == unwaited_step ? time_alone(300, false) : time_alone(1, true);
    print("avg {:.6f} ms", sum / (step + 1));
  }
  const Strings verdicts = claims();
  REQUIRE(verdicts.size() == steps);
  // The 300 ms that were missed are a tenth of the true time at about step 2,700.
  const auto wrong = std::ranges::find(verdicts, unwaited);
  const auto right_again = std::find(wrong, verdicts.end(), "confirmed");
  CHECK(wrong - verdicts.begin() == unwaited_step);
  CHECK(right_again - verdicts.begin() == Approx(2700).margin(100));
  CHECK(std::count(verdicts.begin(), wrong, "confirmed") == unwaited_step);
  CHECK(std::count(right_again, verdicts.end(), "confirmed") == verdicts.end() - right_again);
  CHECK(report().gaps.empty());
}

TEST_CASE_METHOD(Program, "of the floats that were seen, a trace keeps only those of timings") {
  const double rate = divided(4093, time_alone(5, true) / 1000);
  output = formatted(rate, 0) + " FPS\n";
  output += "mean salary " + formatted(divided(1234567.89, 17), 0) + '\n';
  formatted(98765.4321, 2);
  Evidence all = evidence();
  keep_own_values(all);
  REQUIRE(all.values.size() == 2);
  CHECK(all.values[0].value == 4093);
  CHECK(all.values[1].value == rate);
  CHECK(judge(all).claims.at(0).formula == report().claims.at(0).formula);
}

TEST_CASE_METHOD(Program, "a trace keeps the value that tells a loss from a time with its digits") {
  output = "loss " + formatted(time_alone(1.7, true) + 2.3456789e-6, 5);
  REQUIRE(claims().empty());
  Evidence all = evidence();
  keep_own_values(all);
  CHECK(judge(all).claims.empty());
  all.values.clear();
  CHECK(judge(all).claims.size() == 1);
}

TEST_CASE("a run's graph nodes are its own, even if it starts with a copy of nothing") {
  TimingProgram t;
  for (int i = 0; i < 5; ++i) t.kernel(1);
  t.time([&] {
    t.call(Op::copy, legacy);
    t.call(Op::launch_graph, legacy);
    for (int node = 0; node < 3; ++node) t.activity(1);
    t.wait_all();
  });
  const Evidence evidence = t.evidence();
  const auto timeline = build_timeline(evidence.processes[0], 0);
  const Discovery found(*timeline);
  constexpr std::size_t graph_nodes = 6;
  CHECK(counts_in(found.candidates.at(0), 0)[graph_nodes] == 3);
}

TEST_CASE("windows that overlap count once") {
  const ValueSet values(std::vector{1.0, 1.0, 1.001, 50.0});
  CHECK(values.chance(1e-6) == Approx(3e-6 / 13.8));
  CHECK(values.chance(0.01) == Approx((0.02 + 0.001) / 13.8).epsilon(0.001));
}

TEST_CASE("Fisher's method gives the tabulated chance") {
  // With four degrees of freedom, a chi-squared of 9.488 has a chance of 5%.
  CHECK(combined_chance(std::vector(2, std::exp(-9.488 / 4))) == Approx(0.05).epsilon(0.001));
}

}  // namespace
}  // namespace gputrace::test
