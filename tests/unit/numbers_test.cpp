#include "launcher/printed/numbers.h"

#include <random>

#include "tests/support/catch.h"

namespace gputrace {
namespace {

/// Whether the text holds `value` with that unit, or with none if `unit` is empty.
bool holds(const std::string& text, double value, std::string_view unit) {
  Output output;
  output.add(text);
  for (const Series& series : output.series) {
    for (const PrintedNumber& number : series.numbers) {
      for (const Number& reading : number.readings) {
        if (reading.value == Approx(value) &&
            (number.unit != nullptr ? number.unit->name : "") == unit)
          return true;
      }
    }
  }
  return false;
}

TEST_CASE("numbers are read as people print them") {
  const auto [text, value, unit] = GENERATE(table<std::string, double, std::string>({
      {"0.00000ms", 0, "ms"},
      {"took 12.5 ms.", 12.5, "ms"},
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
      {"Time (ms): 12.5", 12.5, "ms"},
      {"Time(s) = 12.5", 12.5, "s"},
      {"elapsed time in seconds: 12.5", 12.5, "s"},
      {"n=512 ms=12.5", 12.5, "ms"},
      {"n=512 ms=12.5", 512, ""},
      {"elapsedUs 12.5", 12.5, "µs"},
      {R"({"size":1024,"time_ms":12.5,"loss":0.731})", 12.5, "ms"},
      {R"({"size":1024,"time_ms":12.5,"loss":0.731})", 0.731, ""},
      {"size,time_us,gflops\r\n128,256.5,900\r\n", 256.5, "µs"},
      {"size;Zeit [ms]\n1024;12,5\n", 12.5, "ms"},
      {"| size | time (ms) |\n|---|---|\n| 1024 | 12.5 |\n", 12.5, "ms"},
      {"Size   Time (us)   Speed\n1024      12.5    3.10\n", 12.5, "µs"},
      {"1024,5.012,77", 5.012, ""},
      {"耗时12.5毫秒", 12.5, "ms"},
      {"耗时(微秒): 12.5", 12.5, "µs"},
      {"12.5秒", 12.5, "s"},
      {"speed (GB/s): 123.4", 123.4, ""},
      {"items per sec: 123.4", 123.4, ""},
      {"the second kernel's result: 123.4", 123.4, ""},
  }));
  CAPTURE(text);
  CHECK(holds(text, value, unit));
}

TEST_CASE("what cannot be a duration is left out") {
  Output output;
  output.add(GENERATE("123.4 GB/s", "99.5%", "12.5x faster", "v1.234 sm_120", "12 items",
                      "10.0.0.123", " 50%|###| 5/10 [00:01<00:01, 1.23s/it]", "1e999 ms",
                      "gputrace: warning 123.4 ms"));
  CHECK(output.series.empty());
}

TEST_CASE("lines that differ only in their numbers make one series") {
  Output output;
  output.add("size  8: 1.25 ms\nsize 16: 12.50 ms\ntotal: 13.75 ms\n");
  REQUIRE(output.series.size() == 2);
  CHECK(output.series[0].numbers.size() == 2);
  CHECK(output.lines.at(output.series[1].numbers[0].line) == "total: 13.75 ms");
}

TEST_CASE("any bytes can be read, and every number keeps its line") {
  std::mt19937 random(3);
  const std::string alphabet = "0123456789.,,  ;|\t\n\r\x1b[]()e+-msun'_/%\xc2\xb5\xe7\xff";
  std::string text;
  for (int i = 0; i < 200'000; ++i) text += alphabet[random() % alphabet.size()];
  Output output;
  output.add(text + std::string(10'000, '7') + "\n\x1b[");
  CHECK(std::ranges::all_of(output.series, [&](const Series& series) {
    return series.numbers.back().line < output.lines.size() &&
           !series.numbers.back().readings.empty();
  }));
}

}  // namespace
}  // namespace gputrace
