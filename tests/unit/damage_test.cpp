// The readers of saved traces against damage.

#include <fcntl.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>

#include "launcher/compare/presentation.h"
#include "launcher/formats/csv.h"
#include "launcher/formats/html.h"
#include "launcher/formats/json.h"
#include "launcher/formats/perfetto.h"
#include "launcher/formats/sarif.h"
#include "launcher/formats/terminal.h"
#include "launcher/saved/load.h"
#include "launcher/saved/save.h"
#include "launcher/verdicts/merge.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"
#include "tests/support/timing_program.h"

namespace gputrace::test {
namespace {

/// A real trace of one format, with a finding, a timer and a kernel in it.
struct Saved {
  explicit Saved(const std::string& name)
      : compressed(read_file(source_folder() / "tests/traces" / (name + ".gputrace"))) {
    report = load(compressed).value_or(Report{});
    REQUIRE_FALSE((report.findings.empty() && report.claims.empty()));
    REQUIRE_FALSE(report.timers.empty());
    REQUIRE_FALSE(report.kernels.empty());
    REQUIRE(report.gaps.empty());
    gzFile file = gzopen(path.c_str(), "rb");
    plain.resize(
        static_cast<std::size_t>(gzread(file, plain.data(), static_cast<unsigned>(plain.size()))));
    gzclose(file);
  }

  /// Nothing if the bytes are refused.
  [[nodiscard]] std::optional<Report> load(const std::string& bytes) const try {
    std::ofstream(path, std::ios::binary) << bytes;
    return report_on_trace(path, {.extras = {.picture = true, .lines = true}});
  } catch (const std::runtime_error& error) {
    CHECK(has(error.what(), path.string()));
    return std::nullopt;
  }

  /// Returns whether the reader took it.
  [[nodiscard]] bool show_everywhere(const std::string& bytes) const {
    const auto loaded = load(bytes);
    if (!loaded) return false;
    const Report merged = merge_reports({*loaded, report});
    for (const auto render :
         {json_report, csv_report, claims_csv_report, sarif_report, html_report, perfetto_report})
      REQUIRE_FALSE(render(merged).empty());
    REQUIRE(has(terminal_report(*loaded, false), "gputrace: "));
    REQUIRE(has(terminal_comparison(compare(report, *loaded), false), "gputrace: "));
    return true;
  }

  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "t";
  std::string compressed;
  Report report;
  std::string plain = std::string(1 << 20, '\0');
};

TEST_CASE("a trace that is cut anywhere is refused or has a gap", "[slow]") {
  const Saved saved(GENERATE("v1-h100", "v2-h100", "v3-h100", "v5-h200", "v6-h200"));
  std::size_t with_finding = 0;
  for (std::size_t size = 0; size < saved.compressed.size(); ++size) {
    const auto cut = saved.load(saved.compressed.substr(0, size));
    if (!cut) continue;
    REQUIRE(cut->gaps.size() == 1);
    REQUIRE(cut->gaps.back().kind == "trace-truncated");
    REQUIRE(cut->claim_counts[ClaimVerdict::confirmed] <=
            saved.report.claim_counts[ClaimVerdict::confirmed]);
    if (!cut->findings.empty()) ++with_finding;
  }
  CHECK(with_finding > 100);
}

TEST_CASE("a changed bit never passes for a whole trace with other contents", "[slow]") {
  const Saved saved(GENERATE("v1-h100", "v2-h100"));
  std::size_t refused = 0;
  for (std::size_t at = 0; at < saved.compressed.size(); ++at) {
    std::string bytes = saved.compressed;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (at % 8)));
    const auto damaged = saved.load(bytes);
    if (!damaged) ++refused;
    if (damaged && damaged->gaps.empty())
      REQUIRE(json_report(*damaged) == json_report(saved.report));
  }
  CHECK(refused > saved.compressed.size() / 2);
}

TEST_CASE("whatever the reader of format 1 accepts can be shown in every format", "[slow]") {
  const Saved saved("v1-h100");
  std::mt19937 random(6);
  const Strings values{"-1",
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
  for (int round = 0; round < 1500; ++round) {
    std::string text = saved.plain;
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
    if (saved.show_everywhere(text)) ++accepted;
  }
  CHECK(accepted > 150);
}

TEST_CASE("whatever the reader of evidence accepts can be judged and shown in every format",
          "[slow]") {
  const Saved saved(
      GENERATE("v2-h100", "v2-opencl", "v3-h100", "v5-h200", "v6-h200", "v6-h200-counted"));
  std::mt19937 random(6);
  int accepted = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string bytes = saved.plain;
    // Most of the file is names. The records, whose numbers matter, lie towards its end.
    const std::size_t at =
        bytes.size() - 1 -
        random() % (round % 3 == 0 ? bytes.size() : std::min<std::size_t>(bytes.size(), 3000));
    bytes[at] =
        static_cast<char>(round % 2 == 0 ? random() : (bytes[at] & 0x80U) | (random() & 0x7fU));
    if (saved.show_everywhere(bytes)) ++accepted;
  }
  CHECK(accepted > 250);
}

TEST_CASE("whatever floats a trace holds, it can be judged") {
  using Limits = std::numeric_limits<double>;
  const std::vector odd{0.0,
                        -0.0,
                        -1.0,
                        0.5,
                        5.0,
                        1e300,
                        Limits::denorm_min(),
                        Limits::max(),
                        Limits::infinity(),
                        Limits::quiet_NaN()};
  std::mt19937 random(9);
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "t";
  for (int round = 0; round < 300; ++round) {
    TimingProgram t;
    const double ms = t.time_kernels(1, 5, true);
    t.output = t.formatted(ms, 2) + " ms, ";
    t.output += t.formatted(t.divided(4093, ms), 0) + " FPS, 0.00 s, 5 us\n";
    trace::SeenValue& changed = t.values[random() % t.values.size()];
    (random() % 2 == 0 ? changed.value : changed.operand) = odd[random() % odd.size()];
    changed.use = static_cast<trace::ValueUse>(random() % 3);
    save_trace(t.evidence(), creat(path.c_str(), 0600));
    const Report report = report_on_trace(path, {});
    REQUIRE(report.claims.size() == 4);
    REQUIRE(json_report(report) == json_report(t.report()));
  }
}

TEST_CASE("a trace opens however regular its records are", "[slow]") {
  constexpr std::size_t count = 1'500'000;
  Evidence evidence = TraceBuilder().evidence();
  evidence.values.assign(count, {.time = 5, .value = 2.5});
  const ScratchFolder folder;
  save_trace(evidence, creat((folder.path() / "t").c_str(), 0600));
  TraceReader reader(folder.path() / "t");
  CHECK(load_evidence(reader).values.size() == count);
}

TEST_CASE("a trace of many deep stacks that differ little opens, and stays small", "[slow]") {
  constexpr trace::Id count = 20'000;
  TraceBuilder t;
  for (trace::Id site = 1; site <= count; ++site) t.call(Op::wait_context, 0, 0, 0, site);
  Evidence evidence = t.evidence();
  const std::vector<Location> frames(100, {"/home/a.cu", 1, "main", "/home/a"});
  for (auto& [id, stack] : evidence.processes[0].stacks.by_id)
    stack = &evidence.saved_stacks.emplace_back([&frames] { return std::vector(frames); });
  const ScratchFolder folder;
  save_trace(evidence, creat((folder.path() / "t").c_str(), 0600));
  CHECK(file_size(folder.path() / "t") < 200'000);
  TraceReader reader(folder.path() / "t");
  CHECK(load_evidence(reader).processes.at(0).stacks.at(count)->raw_frames().size() == 100);
}

TEST_CASE("a loop of launches is saved whole, in under 25 bytes each") {
  constexpr int launches = 50'000;
  std::mt19937 random(8);
  TraceBuilder t;
  const double start = t.clock(10);
  for (int i = 0; i < launches; ++i) {
    t.now += static_cast<Nanos>(3000 + random() % 2000);
    t.kernel(1e-6 * static_cast<double>(1000 + random() % 500));
    t.calls.back().end += static_cast<Nanos>(random() % 400);
  }
  t.wait_all();
  t.output = fmt::format("{:.4f} ms\n", t.clock(11) - start);
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "t";
  save_trace(t.evidence(), creat(path.c_str(), 0600));
  const Report report = report_on_trace(path, {});
  CHECK(report.kernels.at(0).lengths.size() == launches);
  CHECK(report.claim_counts[ClaimVerdict::confirmed] == 1);
  CHECK(json_report(report) == json_report(t.report()));
  CHECK(file_size(path) < std::uintmax_t{25} * launches);
}

}  // namespace
}  // namespace gputrace::test
