// The reader of saved traces against damage, and comparisons.
#include <fcntl.h>
#include <zlib.h>

#include <fstream>
#include <random>

#include "launcher/compare/presentation.h"
#include "launcher/report/csv.h"
#include "launcher/report/html.h"
#include "launcher/report/json.h"
#include "launcher/report/perfetto.h"
#include "launcher/report/sarif.h"
#include "launcher/report/terminal.h"
#include "launcher/saved/merge.h"
#include "launcher/saved/saved_trace.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"
#include "tests/support/trace_builder.h"

namespace gputrace::test {
namespace {

using Verdict = Change::Verdict;

struct Saved {
  Saved() {
    TraceBuilder t;
    const Handle start = t.event();
    const Handle stop = t.event();
    for (int i = 0; i < 3; ++i) {
      t.record(start);
      t.kernel(5);
      t.record(stop);
      t.fail_to_read(start, stop, 600);
      t.wait_all();
    }
    Analysis analysis;
    analysis.add(t.process);
    report = analysis.finish(true);
    save_trace(report, creat(path.c_str(), 0600));
    compressed = read_file(path);
    gzFile file = gzopen(path.c_str(), "rb");
    plain.resize(
        static_cast<std::size_t>(gzread(file, plain.data(), static_cast<unsigned>(plain.size()))));
    gzclose(file);
  }

  /// Nothing if the bytes are refused.
  [[nodiscard]] std::optional<Report> load(const std::string& bytes) const try {
    std::ofstream(path, std::ios::binary) << bytes;
    return load_trace(path, true);
  } catch (const std::runtime_error& error) {
    CHECK(has(error.what(), path.string()));
    return std::nullopt;
  }

  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "t";
  Report report;
  std::string compressed;
  std::string plain = std::string(1 << 20, '\0');
};

TEST_CASE_METHOD(Saved, "a trace that is cut anywhere is refused or has a gap") {
  CHECK(json_report(load(compressed).value_or(Report{})) == json_report(report));
  for (std::size_t size = 0; size < compressed.size(); ++size) {
    if (const auto cut = load(compressed.substr(0, size)))
      REQUIRE(cut->gaps.back().kind == "trace-truncated");
  }
}

TEST_CASE_METHOD(Saved, "a changed bit never passes for a whole trace with other contents") {
  for (std::size_t at = 0; at < compressed.size(); ++at) {
    std::string bytes = compressed;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (at % 8)));
    const auto damaged = load(bytes);
    if (damaged && damaged->gaps.empty()) REQUIRE(json_report(*damaged) == json_report(report));
  }
}

TEST_CASE_METHOD(Saved, "whatever the reader accepts can be shown in every format") {
  std::mt19937 random(6);
  const std::vector<std::string> values{"-1",
                                        "0",
                                        "7",
                                        "4294967295",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "18446744073709551615",
                                        "1e308",
                                        "null",
                                        "[]",
                                        "{}",
                                        "\"\""};
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = plain;
    const std::size_t at = random() % text.size();
    if (const std::size_t digit = text.find_first_of("0123456789", at);
        round % 4 != 0 && digit != std::string::npos) {
      const std::size_t first = text.find_last_not_of("0123456789.e-", digit) + 1;
      text.replace(first, text.find_first_not_of("0123456789.e-", digit) - first,
                   values[random() % values.size()]);
    } else if (const std::size_t line = text.find('\n', at); round % 8 == 0) {
      text.erase(line, text.find('\n', line + 1) - line);
    } else {
      text[at] = static_cast<char>(random());
    }
    const auto loaded = load(text);
    if (!loaded) continue;
    ++accepted;
    const Report merged = merge_reports({*loaded, report});
    for (const auto render : {json_report, csv_report, sarif_report, html_report, perfetto_report})
      REQUIRE_FALSE(render(merged).empty());
    REQUIRE(has(terminal_report(*loaded, false), "gputrace: "));
    REQUIRE(has(terminal_comparison(compare(report, *loaded), false), "gputrace: "));
  }
  CHECK(accepted > 300);
}

TEST_CASE("a change is called only when it stands out from the noise") {
  std::mt19937 random(7);
  const auto runs = [&](std::size_t count, double mean, double noise) {
    std::vector<double> values(count);
    for (double& value : values) value = std::normal_distribution(mean, mean * noise)(random);
    return values;
  };
  CHECK(change_between(runs(50, 10, 0.01), runs(50, 11, 0.01)).verdict == Verdict::slower);
  CHECK(change_between(runs(50, 10, 0.01), runs(50, 9, 0.01)).verdict == Verdict::faster);
  CHECK(change_between(runs(50, 10, 0.001), runs(50, 10.1, 0.001)).verdict == Verdict::same);
  CHECK(change_between(runs(8, 10, 0.2), runs(8, 10.5, 0.2)).verdict == Verdict::too_noisy);
  CHECK(change_between({10}, {10.5}).verdict == Verdict::too_noisy);
  CHECK(change_between({10}, {20}).verdict == Verdict::slower);
  CHECK(change_between({}, {20}).verdict == Verdict::unknown);

  int false_calls = 0;
  for (int round = 0; round < 1000; ++round) {
    const Verdict verdict = change_between(runs(20, 10, 0.2), runs(20, 10, 0.2)).verdict;
    false_calls += verdict == Verdict::faster || verdict == Verdict::slower ? 1 : 0;
  }
  CHECK(false_calls < 20);
}

TEST_CASE("timers are matched across edits that move their lines") {
  const auto timer = [](int line, const char* printed, double ms) {
    return TimerSummary{.stop = {.file = "/a/bench.cu", .line = line, .function = "main"},
                        .printed = printed,
                        .runs = {{.times = {ms}}}};
  };
  const Comparison found =
      compare({.timers = {timer(10, "copy 1.0 ms", 1), timer(20, "sum 8.0 ms", 8)}},
              {.timers = {timer(10, "fill 3.0 ms", 3), timer(20, "copy 1.1 ms", 1.1),
                          timer(30, "sum 4.0 ms", 4)}});
  REQUIRE(found.timers.size() == 3);
  CHECK(found.timers[0].reported.verdict == Verdict::only_new);
  CHECK(found.timers[1].reported.old_ms == 1);
  CHECK(found.timers[2].reported.verdict == Verdict::faster);
}

}  // namespace
}  // namespace gputrace::test
