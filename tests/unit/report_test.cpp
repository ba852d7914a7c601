#include <nlohmann/json.hpp>
#include <sstream>

#include "launcher/formats/json.h"
#include "launcher/formats/terminal.h"
#include "launcher/support/text.h"
#include "tests/support/catch.h"

namespace gputrace {
namespace {

Report report_with(const std::string& name) {
  const Location place{.file = "/src/" + name, .line = 42, .function = name};
  const CallTimes calls{{123'456'789'000'000}};
  return {.used_gpu = true,
          .processes = {{}},
          .gaps = {{"kind", name, name}},
          .findings = {{.rule = "event-not-ready",
                        .severity = Severity::error,
                        .count = 1,
                        .explanation = {"title", name, name},
                        .location = place,
                        .excerpt = {name},
                        .main_work = name,
                        .runs = {{.times = {.gpu_busy_ms = 20}}}}},
          .timers = {{.verdict = "event-not-synchronized",
                      .severity = Severity::warning,
                      .start = place,
                      .stop = place,
                      .runs = std::vector<Measurement>(100'000)}},
          .kernels = {{calls, name, false, false, {{1, calls}, {UINT32_MAX, calls}}}}};
}

TEST_CASE("the terminal report fits 100 columns, and holds no control characters") {
  std::string wide;
  for (int i = 0; i < 80; ++i) wide += "核";
  const std::string name =
      GENERATE_COPY(std::string(500, 'x'), wide, std::string("a\x1b[2J\r\xff\xc2\x9b{}"));
  std::istringstream text(terminal_report(report_with(name), false));
  for (std::string line; std::getline(text, line);) {
    CHECK(width_of(line) <= 100);
    CHECK(line == printable(line));
  }
}

TEST_CASE("text is measured in columns and made printable") {
  CHECK(width_of("µs核") == 4);
  CHECK(width_of("") == 0);
  CHECK(printable("a\x1b\xff") == "a\\x1b\xef\xbf\xbd");
  CHECK(shorten("核核核", 5) == "核核…");
  CHECK(shorten_start("bench.cu:42", 6) == "…cu:42");
  CHECK(duration(0.0041) == "4.10 µs");
  CHECK(duration(20.001) == "20.001 ms");
  CHECK(duration(68'000) == "68.000 s");
}

TEST_CASE("JSON stays valid whatever bytes a name holds, and unknown values are null") {
  const auto json = nlohmann::json::parse(json_report(report_with("a\"\n\xff")));
  CHECK(json["kernels"][0]["name"] == "a\"\n\xef\xbf\xbd");
  CHECK(json["findings"][0]["reported_ms"].is_null());
  CHECK(json["findings"][0]["gpu_busy_ms"] == 20);
  CHECK(json["complete"] == false);
}

}  // namespace
}  // namespace gputrace
