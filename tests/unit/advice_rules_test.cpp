// The split and the rules that explain a right number, on hand-built traces.
#include <fmt/format.h>

#include <random>

#include "launcher/clocks/survey.h"
#include "launcher/timers/measure/sweep.h"
#include "launcher/verdicts/judged_run.h"
#include "launcher/verdicts/objections.h"
#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;
using trace::OverheadKind;

/// One run of a host timer, with `set_up_ms` of module loading ahead of its kernel.
double timed(TraceBuilder& t, double set_up_ms, double kernel_ms) {
  const double start = t.clock(10);
  if (set_up_ms > 0) t.overhead(OverheadKind::module, set_up_ms);
  t.kernel(kernel_ms);
  t.wait_all();
  return t.clock(11) - start;
}

void event_timed(TraceBuilder& t, double kernel_ms, double reads_ms) {
  const Handle start = t.event();
  const Handle stop = t.event();
  t.record(start);
  t.kernel(kernel_ms);
  t.record(stop);
  t.wait_all();
  t.read(start, stop, reads_ms);
}

TEST_CASE("cold-start goes by its share of what is printed") {
  TraceBuilder t;
  std::vector<double> runs{timed(t, 100.123, 5.01)};
  for (int i = 1; i < 9; ++i) runs.push_back(timed(t, 0, 5.01 + i * 0.0137));
  const auto sum_from = [&](int first) { return std::reduce(runs.begin() + first, runs.end()); };
  const auto findings = [&](const std::string& label, double ms) {
    t.output = fmt::format("{} {:.5f} ms\n", label, ms);
    return t.findings();
  };
  CHECK(findings("mean", sum_from(0) / 9) == Strings{"cold-start warning"});
  CHECK(has(t.report().findings.at(0).explanation.message, "A warm run takes 5.07"));
  CHECK(findings("with warm-up", sum_from(0)).empty());
  CHECK(findings("mean", sum_from(1) / 8).empty());
  CHECK(findings("best", runs[1]).empty());

  t.output.clear();
  for (const double ms : runs) t.output += fmt::format("round took {:.5f} ms\n", ms);
  CHECK(t.findings() == Strings{"cold-start note"});
}

TEST_CASE("a warm-up through the function that times the printed runs gets no advice to warm up") {
  TraceBuilder t;
  const auto time_from = [&](int caller, double set_up_ms) {
    const auto site = static_cast<trace::Id>(caller);
    for (const int end : {0, 1}) {
      t.frames[site + end] = {{"/home/a.cu", 5 + end, "measure", "/home/a"},
                              {"/home/a.cu", caller, "main", "/home/a"}};
    }
    const double start = t.clock(site);
    if (set_up_ms > 0) t.overhead(OverheadKind::module, set_up_ms);
    t.kernel(5.123);
    t.wait_all();
    return t.clock(site + 1) - start;
  };
  time_from(20, 100);
  const double ms = time_from(30, 0);
  CHECK(t.findings() == Strings{"cold-start note"});
  t.output = fmt::format("step: {:.5f} ms\n", ms);
  CHECK(t.findings().empty());
}

TEST_CASE("a small kernel on another stream does not hide a cold start") {
  TraceBuilder t;
  const Handle side = t.stream();
  const Handle start = t.event();
  const Handle stop = t.event();
  t.record(start);
  t.overhead(OverheadKind::module, 90);
  t.kernel(5);
  t.kernel(0.1, side);
  t.record(stop);
  t.wait_all();
  t.read(start, stop, 95.01234);
  t.output = "step: 95.01234 ms\n";
  CHECK(t.claims() == Strings{"doubtful cold-start"});
}

TEST_CASE("a cold first round spoils a logged number that a replay has tied to many rounds") {
  TraceBuilder t;
  t.is_the_users = true;
  for (int i = 0; i < 6; ++i) timed(t, i == 0 ? 100 : 0, 5);
  const Evidence evidence = t.evidence();
  const JudgedRun run(evidence);
  const auto& [timer, runs] = *run.measured.runs_of.begin();
  const auto severity = [timer, &all = runs](std::uint32_t rows, std::uint32_t row) {
    Series log;
    log.label = label_of("iter #: mfu");
    log.numbers.resize(rows);
    const Tie tie{.basis = Basis::replay};
    const Claim claim{{&log, row}, &tie};
    return apply_rules({all, {timer, 0, 1}, &claim}).usage.severity;
  };
  CHECK(severity(6, 0) == Severity::note);
  CHECK(severity(6, 1) == Severity::warning);
  CHECK(severity(2, 0) == Severity::warning);
}

TEST_CASE("a small share of set-up is a note") {
  TraceBuilder t;
  t.output = fmt::format("{:.5f} ms\n", timed(t, 15.123, 100.456));
  CHECK(t.findings() == Strings{"cold-start note"});
}

TEST_CASE("gputrace's own stalls are not held against the program") {
  TraceBuilder t;
  const double start = t.clock(10);
  const Nanos begin = t.now + 1000;
  t.overhead(OverheadKind::module, 50);
  t.process.overheads.push_back({.start = begin, .end = t.now, .kind = OverheadKind::stall});
  t.kernel(5.123);
  t.wait_all();
  t.output = fmt::format("{:.5f} ms\n", t.clock(11) - start);
  CHECK(t.findings().empty());
  CHECK(t.report().timers.at(0).split.value_or(Split{})[Part::gputrace] == Approx(50));
}

TEST_CASE("migration is taken out of its kernel's time") {
  TraceBuilder t;
  const Nanos begin = t.now + 1'000'000;
  t.process.overheads.push_back(
      {.start = begin, .end = begin + 30'000'000, .kind = OverheadKind::migration});
  event_timed(t, 40, 40.004);
  const Split split = t.report().timers.at(0).split.value_or(Split{});
  CHECK(split[Part::migration] == Approx(30));
  CHECK(split[Part::kernels] == Approx(10));
  CHECK(has(t.report().findings.at(0).explanation.fix, "cudaMemPrefetchAsync"));
}

TEST_CASE("too-short is for a timer's own cost, and for a coarse one") {
  TraceBuilder costly;
  event_timed(costly, 0.001, 0.006);
  CHECK(costly.findings() == Strings{"too-short note"});

  TraceBuilder coarse;
  TraceBuilder fine;
  for (int i = 0; i < 50; ++i) {
    event_timed(coarse, 2.9, 3 + i % 2);
    event_timed(fine, 2.9, 2.905 + 0.001 * (i % 2));
  }
  REQUIRE(coarse.findings() == Strings{"too-short note"});
  CHECK(has(coarse.report().findings[0].explanation.message, "only 2 distinct values"));
  CHECK(fine.findings().empty());
}

TEST_CASE("launch-bound advises by the largest idle part") {
  const auto [allocation_ms, host_ms, fix] =
      GENERATE(table<double, double, std::string>({{0.2, 0.01, "move the allocation"},
                                                   {0, 0.01, "CUDA graph"},
                                                   {0.2, 1, "move the host's work"}}));
  TraceBuilder t;
  const double start = t.clock(10);
  for (int i = 0; i < 100; ++i) {
    t.overhead(OverheadKind::allocation, allocation_ms);
    t.sleep(host_ms);
    t.kernel(0.002);
  }
  t.wait_all();
  t.output = fmt::format("{:.5f} ms\n", t.clock(11) - start);
  REQUIRE(t.findings() == Strings{"launch-bound note"});
  CHECK(has(t.report().findings[0].explanation.fix, fix));
}

TEST_CASE("runs that drift are noted, and runs that scatter or grow are not") {
  const auto findings = [](const auto& length_of) {
    TraceBuilder t;
    for (int i = 0; i < 100; ++i) event_timed(t, length_of(i), length_of(i) + 0.005);
    return t.findings();
  };
  CHECK(findings([](int i) { return 5 + i * 0.015; }) == Strings{"unstable-conditions note"});
  CHECK(findings([](int i) { return 5 + (i * 37 % 100) * 0.015; }).empty());
  CHECK(findings([](int i) { return 1.0 + i; }).empty());
}

TEST_CASE("a sweep agrees with giving each nanosecond to the first part that is going on") {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto any_span = [&] {
    const auto begin = static_cast<Nanos>(random() % 100);
    return Sweep::Span{begin, begin + static_cast<Nanos>(random() % 30),
                       all_parts[random() % all_parts.size()].part};
  };
  for (int round = 0; round < 200; ++round) {
    std::vector<Sweep::Span> all;
    Sweep sweep;
    for (int i = 0; i < 3; ++i) {
      std::vector<Sweep::Span> own(random() % 12);
      std::ranges::generate(own, any_span);
      std::ranges::sort(own, {}, &Sweep::Span::begin);
      all.insert(all.end(), own.begin(), own.end());
      own.emplace_back();
      sweep.add([own, next = 0U]() mutable { return own.at(next++); });
    }
    Sweep::Totals expected{};
    for (Nanos time = 0; time < 140; ++time) {
      if (random() % 10 == 0) REQUIRE(sweep.totals_before(time) == expected);
      std::set<Part> parts;
      for (const Sweep::Span& span : all) {
        if (span.begin <= time && time < span.end) parts.insert(span.part);
      }
      if (!parts.contains(Part::kernels)) parts.erase(Part::migration);
      if (!parts.empty()) ++expected[index_of(*parts.begin())];
    }
  }
}

TEST_CASE("SMs whose counters lie together form a group") {
  const clocks::SmCounters counters = clocks::compare_counters(
      {{2, 9'000'300, 64}, {0, 1'000'200, 32}, {1, 1'000'000, 32}, {3, 9'000'000, 96}});
  CHECK(counters.groups == 2);
  CHECK(counters.spread_cycles == 8'000'300);
  CHECK(counters.global_spread_ns == 64);
  CHECK(counters.offsets.at(0).cycles == 200);
  CHECK(counters.offsets.at(1).group == 0);
  CHECK(counters.offsets.at(2).group == 1);
}

}  // namespace
}  // namespace gputrace::test
