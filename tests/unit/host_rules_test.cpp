#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/catch.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

using Strings = std::vector<std::string>;

TEST_CASE_METHOD(TimingProgram, "a sum, mean, median, extreme or time per launch finds its timer") {
  is_the_users = true;
  std::vector<double> times(20);
  for (double& ms : times) ms = time_kernels(8, 2, true);
  const auto mean_from = [&](int first) {
    return std::accumulate(times.begin() + first, times.end(), 0.0) / (20 - first);
  };
  std::vector<double> sorted = times;
  std::ranges::sort(sorted);
  const double value =
      GENERATE_COPY(mean_from(0), mean_from(0) * 20, mean_from(1), mean_from(5) / 8, times.back(),
                    times[7], sorted.front(), sorted.back(), (sorted[9] + sorted[10]) / 2);
  const auto [format, scale] =
      GENERATE(table<std::string, double>({{"{:.4f} ms", 1}, {"{:.6e}", 1e-3}, {"{:.0f}ns", 1e6}}));
  print(format, value * scale);
  CAPTURE(output);
  const Report found = report();
  REQUIRE(found.timers.size() == 1);
  CHECK(found.timers[0].runs.size() == 20);
  CHECK(found.timers[0].printed + '\n' == output);
  CHECK(found.findings.empty());
}

TEST_CASE_METHOD(TimingProgram, "a line for each size, with few digits, is matched in order") {
  for (int size = 1; size <= 8; ++size) {
    double sum = 0;
    for (int i = 0; i < 5; ++i) sum += time_kernels(1, size * 1.1, true);
    print("mean {:.1f} ms", sum / 5);
  }
  CHECK(report().timers.size() == 1);
}

TEST_CASE_METHOD(TimingProgram, "host-timer-no-sync") {
  std::string label = "kernel";
  Strings expected{"host-timer-no-sync error"};
  double tail_ms = 20;
  double waited_ms = 0.001;
  SECTION("is an error when printed") {}
  SECTION("is not excused by a time per launch") { label = "per launch"; }
  SECTION("is not excused by a word in a kernel's name") { label = "moe_dispatch kernel time"; }
  SECTION("is silent when the label says launch time") {
    label = "enqueue time";
    expected = {};
  }
  SECTION("is a note when the tail is under a tenth") {
    waited_ms = 300;
    expected = {"host-timer-no-sync note"};
  }
  SECTION("is silent on a negligible tail") {
    waited_ms = 300;
    tail_ms = 0.1;
    expected = {};
  }
  print(label + ": {:.6f} ms", time([&] {
          kernel(waited_ms);
          wait_all();
          kernel(tail_ms);
        }));
  CHECK(findings() == expected);
  CHECK(report().timers.size() == 1);
}

TEST_CASE_METHOD(TimingProgram, "GPU times acquit a timer whose work had finished") {
  print("{:.5f} ms", time([&] {
          kernel(5);
          sleep(10);
        }));
  CHECK(report().timers.at(0).verdict == "ok");
  switch_off_gpu_times();
  CHECK(findings() == Strings{"host-timer-no-sync error"});
}

TEST_CASE_METHOD(TimingProgram, "a right total does not excuse a wrong part") {
  const double total = time(
      [&] {
        print("kernel {:.6f} ms", time_kernels(1, 20, false));
        wait_all();
      },
      20);
  print("total {:.6f} ms", total);
  CHECK(findings() == Strings{"host-timer-no-sync error"});
  CHECK(claims() == Strings{"refuted host-timer-no-sync", "confirmed"});
}

TEST_CASE_METHOD(TimingProgram, "host-timer-inherits-work") {
  kernel(50);
  SECTION("stays silent on CPU work that outlasts the GPU's") {
    print("{:.5f} ms", time([&] {
            sleep(100);
            wait_all();
          }));
    CHECK(findings().empty());
  }
  SECTION("judges the number that was printed") {
    std::vector<double> times(GENERATE(10U, 1000U));
    for (double& ms : times) ms = time_kernels(1, 5, true);
    const auto count = static_cast<double>(times.size());
    SECTION("a mean is wrong only if the first run moves it") {
      print("{:.6f} ms", std::accumulate(times.begin(), times.end(), 0.0) / count);
      CHECK(claims() == Strings{count < 100 ? "refuted host-timer-inherits-work" : "confirmed"});
    }
    SECTION("a minimum is right") {
      print("{:.6f} ms", std::ranges::min(times));
      CHECK(claims() == Strings{"confirmed"});
      CHECK(findings().empty());
    }
  }
}

TEST_CASE_METHOD(TimingProgram,
                 "a pipelined loop that waits for the step before is right on average") {
  for (int step = 0; step < 50; ++step) {
    const double ms = time([&] {
      wait_all();
      kernel(5);
    });
    if (step > 0) print("step {:.5f} ms", ms);
  }
  CHECK(report().timers.at(0).verdict == "ok");
}

TEST_CASE_METHOD(TimingProgram,
                 "cpu-clock is a note when spinning makes it agree, and wrong-unit is separate") {
  const double start = clock(10, trace::clock_flag::cpu_time);
  kernel(20);
  wait_all();
  print("{:.0f} ms", (clock(11, trace::clock_flag::cpu_time) - start) * 1e3);
  CHECK(findings() == Strings{"wrong-unit error", "cpu-clock note"});
}

TEST_CASE_METHOD(TimingProgram, "wrong-unit") {
  const Handle start = event();
  const Handle stop = event();
  const int launches = GENERATE(1, 1000);
  record(start);
  for (int i = 0; i < launches; ++i) kernel(20.0 / launches);
  record(stop);
  wait_all();
  read(start, stop, 20.125);
  SECTION("applies to events, but not to a total that is divided by a thousand launches") {
    output = "took 20.125 us\n";
    CHECK(findings() == (launches == 1 ? Strings{"wrong-unit error"} : Strings{}));
  }
  SECTION("allows for a division that the trace does not show") {
    output = "0.020125 ms per item\n";
    CHECK(findings().empty());
  }
}

TEST_CASE_METHOD(TimingProgram, "printed-value-unexplained") {
  print("kernel {:.5f} ms", time_kernels(1, 5, true));
  SECTION("notes a time far from all that was measured") {
    output += "mean 140732920755 ns\n";
    CHECK(findings() == Strings{"printed-value-unexplained note"});
  }
  SECTION("leaves alone what is no claim") {
    output += "std dev 0.00001 ms\ns=65536\n";
    CHECK(findings().empty());
    CHECK(claims() == Strings{"confirmed"});
  }
  SECTION("accepts a time of CPU work, and a setting") {
    print("reference {:.0f} s, timeout 3600 s", time([&] { sleep(8000); }, 20) / 1e3);
    CHECK(findings().empty());
  }
}

/// A line such as a training run or a benchmark prints, with numbers that have nothing to do with
/// the trace.
std::string unrelated_line(std::mt19937& random, unsigned kind) {
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution<>()(random));
  };
  const unsigned decimals = 1 + kind / 8 % 5;
  switch (kind % 8) {
    case 0:
      return fmt::format("step {} loss {:.{}f} lr {:.2e}", random() % 9999, between(0.01, 9),
                         decimals, between(1e-5, 0.1));
    case 1:
      return fmt::format("n = {}, checksum {}", 1U << (random() % 20), random());
    case 2:
      return fmt::format("{:.{}f} GB, accuracy {:.2f}%", between(1, 3000), decimals,
                         between(10, 99));
    case 3:
      return fmt::format("{},{:.{}f},{:.{}f}", random() % 4096, between(1e-3, 1e3), decimals,
                         between(1e-3, 1e3), decimals);
    case 4:
      return fmt::format(R"({{"error": {:g}, "energy": {:f}}})", between(1e-8, 1),
                         between(1e-2, 1e4));
    case 5:
      return fmt::format("timeout {:.{}f} ms", between(1e-3, 1e3), decimals);
    case 6:
      return fmt::format("length {:.0f} um", between(1, 1e6));
    default:
      return fmt::format("simulated time {:.{}f}", between(1e-3, 1e3), decimals);
  }
}

void add_random_timers(TimingProgram& program) {
  auto& random = program.random;
  const Handle start = program.event();
  const Handle stop = program.event();
  for (auto timer = static_cast<trace::Id>(random() % 3 + 1); timer > 0; --timer) {
    const double ms = 0.005 * std::pow(10.0, std::uniform_real_distribution<>(0, 4)(random));
    const int launches = random() % 2 == 0 ? 1 : 10;
    const bool by_events = random() % 2 == 0;
    const auto work = [&] {
      for (int i = 0; i < launches; ++i) program.kernel(ms);
      program.wait_all();
    };
    for (int run = std::array{1, 5, 30}[random() % 3]; run > 0; --run) {
      if (by_events) program.record(start);
      const double measured =
          by_events ? (work(), ms * launches + std::uniform_real_distribution<>(0, 0.01)(random))
                    : program.time(work, timer * 10);
      if (!by_events) continue;
      program.record(stop);
      program.wait_all();
      program.read(start, stop, measured, timer * 10);
    }
  }
}

TEST_CASE("under 1% of traces gain a match from numbers that are unrelated, and read as no claim") {
  constexpr unsigned traces = 600;
  unsigned with_match = 0;
  for (unsigned seed = 0; seed < traces; ++seed) {
    TimingProgram program;
    auto& random = program.random;
    random.seed(seed);
    add_random_timers(program);
    for (auto kinds = random() % 6 + 1; kinds > 0; --kinds) {
      const auto kind = static_cast<unsigned>(random());
      for (int line = std::array{1, 1, 5, 30}[random() % 4]; line > 0; --line)
        program.output += unrelated_line(random, kind) + '\n';
    }
    if (!program.report().claims.empty()) ++with_match;
  }
  CHECK(with_match < traces / 100);
}

TEST_CASE_METHOD(TimingProgram,
                 "a kernel stays its own thread's, though another's timer spans it") {
  const Handle own = stream();
  const Handle other = stream();
  double unwaited = 0;
  const double waited = time([&] {
    thread = 2;
    unwaited = time([&] { kernel(20, own); }, 20);
    thread = 1;
    kernel(20, other);
    wait_all();
  });
  print("first {:.4f} ms", waited);
  print("second {:.6f} ms", unwaited);
  CHECK(claims() == std::vector<std::string>{"confirmed", "refuted host-timer-no-sync"});
}

TEST_CASE_METHOD(TimingProgram, "a thread that gets the id of an earlier one is another thread") {
  const auto start_worker = [&] {
    thread = 2;
    call(Op::thread_started, 1, static_cast<Handle>(now));
    kernel(5);
    thread = 1;
  };
  start_worker();
  wait_all();
  print("{:.5f} ms", time([&] {
          start_worker();
          thread = 2;
          wait_all();
          thread = 1;
        }));
  CHECK(claims() == Strings{"confirmed"});
  const Evidence recorded = evidence();
  const auto timeline = build_timeline(recorded.processes.at(0), 0);
  CHECK(timeline->work.at(0).thread != timeline->work.at(1).thread);
  CHECK(timeline->work.at(1).has_gpu_times);
}

}  // namespace
}  // namespace gputrace::test
