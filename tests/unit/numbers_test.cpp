// Reading numbers, their units and their labels.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/output/numbers.h"
#include "launcher/timeline/output_filter.h"
#include "tests/support/catch.h"

namespace gputrace::test {
namespace {

using Kind = Meaning::Kind;

struct Printed {
  explicit Printed(std::string_view text) {
    OutputFilter filter;
    filter.add(text, streams[0].text);
    filter.finish(streams[0].text);
    series = find_series(streams);
  }

  /// Null unless some number can be read as `value`.
  [[nodiscard]] const Series* with(double value) const {
    for (const Series& one : series) {
      for (std::uint32_t i = 0; i < one.size(); ++i) {
        if (std::ranges::any_of(one.readings(i), [&](const Number& reading) {
              return reading.value == Approx(value);
            }))
          return &one;
      }
    }
    return nullptr;
  }

  std::vector<OutputStream> streams{{"stdout"}};
  std::deque<Series> series;
};

TEST_CASE("pytest-benchmark's ratios and parameters are no claims") {
  const std::vector<OutputStream> table{
      {"stdout",
       "Name (time in ms)          Min                Max               Rounds\n"
       "test_size[2000]         3.5876 (1.0)       3.8288 (4.02)             8\n"}};
  std::vector<std::string_view> claims;
  for (const Series& series :
       find_series(table, {harness_of({.module = "/site-packages/pytest_benchmark/table.py"})})) {
    if (series.reads_as_claim) claims.push_back(series.text_of(0));
  }
  CHECK(claims == std::vector<std::string_view>{"3.5876", "3.8288"});
}

/// "s", "ms", "µs", "ns", "rate" or nothing.
std::string_view unit_of(const Series& series) {
  if (!series.unit) return "";
  if (series.kind == Kind::rate) return "rate";
  return std::ranges::find(time_units, series.unit->milliseconds, &TimeUnit::milliseconds)->name;
}

TEST_CASE("numbers are read as people print them") {
  const auto [text, value, unit] = GENERATE(table<std::string, double, std::string>({
      {"0.00000ms", 0, "ms"},
      {"took 12.5 ms.", 12.5, "ms"},
      {"took -12.5 ms", -12.5, "ms"},
      {"1.250000e-02 s", 0.0125, "s"},
      {"2.5E+03 usec", 2500, "µs"},
      {"kernel2: 1250 µs", 1250, "µs"},
      {"1250μs", 1250, "µs"},
      {"1250 Microseconds", 1250, "µs"},
      {"12.5 msec/iter", 12.5, "ms"},
      {"12.5 [ms]", 12.5, "ms"},
      {".125 secs", 0.125, "s"},
      {"Dauer: 12,5 ms", 12.5, "ms"},
      {"1,234,567 ns", 1234567, "ns"},
      {"1,234.5 us", 1234.5, "µs"},
      {"1.234,5 us", 1234.5, "µs"},
      {"1.234.567 ns", 1234567, "ns"},
      {"1'234'567 ns", 1234567, "ns"},
      {"1\u202f234,5 us", 1234.5, "µs"},
      {"1,234 ms", 1234, "ms"},
      {"1,234 ms", 1.234, "ms"},
      {"\x1b[1;32m12.5\x1b[0m ms", 12.5, "ms"},
      {"\x1b[1m12.5\x1b(B\x1b[m ms", 12.5, "ms"},
      {"\x1b]8;;file://a\x1b\\12.5\x1b]8;;\a ms", 12.5, "ms"},
      {"12.5\u00a0ms", 12.5, "ms"},
      {"12.5\u202fms", 12.5, "ms"},
      {"time: **12.5** ms", 12.5, "ms"},
      {"time: `12.5` ms", 12.5, "ms"},
      {std::string("A GPU\0 time: 12.5 ms", 20), 12.5, "ms"},
      {"mean time: (12.5) s, edge: (128).", 12.5, "s"},
      {"time (1270) us", 1270, "µs"},
      {"runs: [1.5, 12.5, 3.5] ms", 12.5, "ms"},
      {"{'n': 4, 'step_ms': [1.5, 12.5], 'loss': 0.731}", 12.5, "ms"},
      {"{'n': 4, 'step_ms': [1.5, 12.5], 'loss': 0.731}", 0.731, ""},
      {"times_us = [ 1.5  2.5\n  3.5 12.5]", 12.5, "µs"},
      {" 50%|###| 5/10 [00:01<00:01, 1.23s/it, loss=0.7, step_ms=12.5]", 12.5, "ms"},
      {"5it [00:01, 4.56it/s, tok/s=123.4]", 123.4, "rate"},
      {"gemm::n=4096::time_ms=12.5::ok", 12.5, "ms"},
      {"gemm -> 12.5ms -> 123.4GB/s", 123.4, "rate"},
      {"Time (ms): 12.5", 12.5, "ms"},
      {"Time(s) = 12.5", 12.5, "s"},
      {"elapsed time in seconds: 12.5", 12.5, "s"},
      {"time (ms) for 100 steps: 12.5", 12.5, "ms"},
      {"n=512 ms=12.5", 12.5, "ms"},
      {"elapsedUs 12.5", 12.5, "µs"},
      {"Inference: 0:01:02.500000", 62.5, "s"},
      {"latency (ms): min 1.25, max 12.5", 12.5, "ms"},
      {"12.5 ± 0.25 ms", 12.5, "ms"},
      {"min/avg/max = 1.25/12.5/20.5 us", 12.5, "µs"},
      {R"({"size":1024,"time_ms":12.5,"loss":0.731})", 12.5, "ms"},
      {R"({"size":1024,"time_ms":12.5,"loss":0.731})", 0.731, ""},
      {"size,time_us,gflops\r\n128,256.5,900\r\n", 256.5, "µs"},
      {"size,time_us,gflops\r\n128,256.5,900\r\n", 900, "rate"},
      {"size;Zeit [ms]\n1024;12,5\n", 12.5, "ms"},
      {"| size | time (ms) |\n|---|---|\n| 1024 | 12.5 |\n", 12.5, "ms"},
      {"Size   Time (us)   Speed\n1024      12.5    3.10\n", 12.5, "µs"},
      {"┃ op ┃ time (us) ┃ tok/s ┃\n┡━━╇━━┩\n│ decode │ 12.5 │ 9,647 │\n", 12.5, "µs"},
      {"Size  Kernel(s)\n1024  12.5\n", 12.5, "s"},
      {"size   time\n       (ms)\n1024   12.5\n", 12.5, "ms"},
      {"Elapsed time in milliseconds\n----\n12.5\n", 12.5, "ms"},
      {"Time in us, mean of 100 runs\n12.5\n", 12.5, "µs"},
      {"1024,5.012,77", 5.012, ""},
      {"耗时12.5毫秒", 12.5, "ms"},
      {"耗时(微秒): 12.5", 12.5, "µs"},
      {"12.5秒", 12.5, "s"},
      {"123.4 GB/s", 123.4, "rate"},
      {"123.4 GFLOPS", 123.4, "rate"},
      {"123.4 FPS", 123.4, "rate"},
      {"123.4k tokens/sec", 123.4, "rate"},
      {"123.4 million cell updates per second", 123.4, "rate"},
      {"123.4 ns/day", 123.4, "rate"},
      {"speed (GB/s): 123.4", 123.4, "rate"},
      {"items per sec: 123.4", 123.4, "rate"},
      {"tokens_per_second=123.4", 123.4, "rate"},
      {"the second kernel's result: 123.4", 123.4, ""},
      {"s=65536", 65536, ""},
      {"t = 0.5  MLUPS = 123.4", 123.4, "rate"},
      {"12.5 ms = 80 fps", 12.5, "ms"},
      {"Min (sec)  Max\n1.25  12.5\n", 12.5, "s"},
  }));
  CAPTURE(text);
  const Printed printed(text);
  REQUIRE(printed.with(value) != nullptr);
  CHECK(unit_of(*printed.with(value)) == unit);
}

TEST_CASE("what is no time of GPU work does not read as a claim") {
  const std::string text =
      GENERATE("99.5%", "12.5x larger", "v1.234 sm_120", "12 items", "10.0.0.123", "12.5 GB",
               " 50%|###| 5/10 [00:01<00:01, 1.23s/it]", "1e999 ms", "gputrace: warning 123.4 ms",
               "timeout 30 s", "s=65536", "12:30:45.123 started", "std dev: 0.25 ms",
               "CPU reference: 120.5 ms", "theoretical peak: 3352.3 GB/s", "model size: 4.1 GFLOPs",
               "[ 12.5 s] starting");
  CAPTURE(text);
  CHECK(std::ranges::none_of(Printed(text + "\nkernel 1.5 ms").series, [](const Series& series) {
    return series.reads_as_claim && series.text_of(0) != "1.5";
  }));
}

TEST_CASE("a label excuses a missing wait only if it says that the host's time is meant") {
  const auto [text, excuses] =
      GENERATE(table<std::string, bool>({{"launch time", true},
                                         {"CPU time spent launching", true},
                                         {"enqueue", true},
                                         {"host time", true},
                                         {"host", false},
                                         {"launch_overhead_us", true},
                                         {"time to launch", true},
                                         {"moe_dispatch kernel time", false},
                                         {"dispatch", false},
                                         {"launch_tiles", false},
                                         {"time per launch", false},
                                         {"# launches", false},
                                         {"launch # took", false},
                                         {"launch and execution", false},
                                         {"host to device", false},
                                         {"kernel time (CPU timer)", false},
                                         {"time used by CPU in API calls", true},
                                         {"submit order matching", false},
                                         {"queue sort", false}}));
  CAPTURE(text);
  CHECK(label_of(text).means_launch_time == excuses);
}

TEST_CASE("lines that differ only in their numbers make one series") {
  const Printed printed("size  8: 1.25 ms\nsize 16: 12.50 ms\ntotal: 13.75 ms\n");
  REQUIRE(printed.series.size() == 2);
  CHECK(printed.series[0].size() == 2);
  CHECK(printed.series[1].line_of(0) == "total: 13.75 ms");
}

TEST_CASE("a list is one series, however long its line is") {
  const std::string separator = GENERATE(", ", ",", " ");
  std::string line = R"({"n": 7, "times_ms": [)";
  for (int i = 0; i < 900; ++i) line += std::to_string(1 + i / 1000.0) + (i < 899 ? separator : "");
  const Printed printed(line + R"(], "loss": 0.25})");
  REQUIRE(printed.with(1.899) != nullptr);
  CHECK(printed.with(1.899)->size() == 900);
  CHECK(unit_of(*printed.with(1.899)) == "ms");
  CHECK(printed.with(0.25)->size() == 1);
}

TEST_CASE("of the output, only numbers and their headings are kept, however it is cut up") {
  const std::string text =
      "my password\nsize  time (ms)\n-----\n8  1.25\nhunter2 is private\nloss 0.5";
  const std::size_t piece = GENERATE(1U, 7U, 1000U);
  OutputFilter filter;
  std::string kept;
  for (std::size_t at = 0; at < text.size(); at += piece) filter.add(text.substr(at, piece), kept);
  filter.finish(kept);
  CHECK(kept == "\nsize  time (ms)\n8  1.25\n\nloss 0.5\n");
}

TEST_CASE("any bytes can be read, and every number keeps its line") {
  std::mt19937 random(3);
  const std::string alphabet = "0123456789.,,  ;:|\t\n\r\x1b[]()e+-msun'_/%\xc2\xb5\xe7\xff";
  std::string text;
  for (int i = 0; i < 200'000; ++i) text += alphabet[random() % alphabet.size()];
  const Printed printed(text + std::string(10'000, '7') + "\n\x1b[");
  REQUIRE(printed.series.size() > 100);
  CHECK(std::ranges::all_of(printed.series, [&](const Series& series) {
    return has(series.line_of(series.size() - 1), series.text_of(series.size() - 1));
  }));
}

}  // namespace
}  // namespace gputrace::test
