// The outputs for other programs, read by readers that are not gputrace's.
#include <map>

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

using nlohmann::json;

constexpr const char* wrong_job = " opencl_job 3000000 forget >/dev/null 2>&1\n";
constexpr const char* hostile_job = " opencl_job 3000000 hostile >/dev/null 2>&1\n";
constexpr const char* hostile_text = "=cmd|\"</script><img src=x onerror=alert(1)>";

json printed_by(const std::string& command) {
  const Outcome outcome = Shell().run(command);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return json::parse(outcome.out);
}

TEST_CASE("Perfetto's definitions read the timers, and an arrow from each launch to its kernel") {
  const json slices = printed_by(std::string("gputrace --perfetto p") + wrong_job +
                                 "$BUILD/venv/bin/python $BUILD/tests/python/read_perfetto.py p");
  std::map<json, json> launches;
  int timers = 0;
  int arrows = 0;
  for (const json& slice : slices) {
    if (has(slice["name"].get<std::string>(), "[host-timer-no-sync]")) ++timers;
    if (!slice["from"].empty()) launches[slice["from"]] = slice;
    if (slice["name"] != "iterate") continue;
    CHECK(launches.at(slice["to"])["begin"] <= slice["begin"]);
    ++arrows;
  }
  CHECK(timers == 12);
  CHECK(arrows == 13);
}

TEST_CASE("a SARIF reader finds the rule, at a path within the repository") {
  const Shell shell;
  const Outcome outcome = shell.run(
      std::string(
          "cd $BUILD/tests/source; gputrace --sarif $SCRATCH/r.sarif --json $SCRATCH/report.json") +
      hostile_job + "cd $SCRATCH; $BUILD/venv/bin/sarif csv -o r.csv r.sarif >&2; cat r.csv");
  CHECK(has(outcome.out, "gputrace,error,host-timer-no-sync"));
  CHECK(has(outcome.out, ",tests/programs/opencl_job.cpp," +
                             outcome.report["findings"].at(0)["location"]["line"].dump()));
  const json sarif = json::parse(read_file(shell.file("r.sarif")));
  CHECK(sarif["version"] == "2.1.0");
  for (const json& rule : sarif["runs"].at(0)["tool"]["driver"]["rules"])
    CHECK(rule["help"]["text"].get<std::string>().size() > 100);
}

TEST_CASE("the CSV holds the timer table, and no cell that a spreadsheet would run") {
  const json rows = printed_by(
      std::string("gputrace --csv t.csv") + hostile_job +
      R"sh(python3 -c 'import csv, json; print(json.dumps(list(csv.DictReader(open("t.csv", encoding="utf-8")))))')sh");
  REQUIRE(rows.size() == 1);
  CHECK(rows[0]["runs"] == "12");
  CHECK(rows[0]["verdict"] == "host-timer-no-sync");
  CHECK(rows[0]["claim_verdict"] == "refuted");
  CHECK(rows[0]["name"].get<std::string>().starts_with(std::string("'") + hostile_text + "\\x1b"));
}

TEST_CASE("the claims CSV has a row for each printed number, with the true one beside it") {
  const json rows = printed_by(
      std::string("gputrace --claims-csv t.csv") + hostile_job +
      R"sh(python3 -c 'import csv, json; print(json.dumps(list(csv.DictReader(open("t.csv", encoding="utf-8")))))')sh");
  REQUIRE(rows.size() == 12);
  CHECK(rows[5]["verdict"] == "refuted");
  CHECK(std::stod(rows[5]["corrected"].get<std::string>()) >
        std::stod(rows[5]["value"].get<std::string>()));
  CHECK(rows[5]["line"].get<std::string>().starts_with(std::string("'") + hostile_text));
}

TEST_CASE("a program's text stays text in the terminal and in JSON") {
  const Outcome outcome = Shell().run("traced opencl_job 3000000 hostile");
  CHECK(has(outcome.err, hostile_text));
  CHECK_FALSE(has(outcome.err, "\x1b"));
  CHECK(outcome.report["ranges"].at(0)["name"].get<std::string>().starts_with(hostile_text));
}

TEST_CASE("in Markdown the verdict comes first, and no text becomes markup") {
  const Outcome outcome = run_on_fake(R"sh(
      label='<img src=x> [a](http://b.example) @someone `c` *d* ``` www.e.example'
      gputrace -o a --markdown run.md racer "$label" 1 forget >/dev/null; gputrace -o b racer "$label" 2 >/dev/null
      gputrace compare --markdown saved.md b b >/dev/null
      gputrace compare --markdown race.md --run "racer '$label' 1" "racer '$label' 2" >/dev/null
      for file in run saved race; do cmark-gfm --unsafe -e table -e autolink $file.md; done)sh");
  const std::string& html = outcome.out;
  CHECK(html.starts_with("<p><strong>gputrace:</strong> the printed number is"));
  CHECK(occurrences(html, "<details>") == 3);
  CHECK(occurrences(html, "<table>") >= 3);
  CHECK(has(html, "<td>&lt;img src=x&gt;"));
  for (const char* markup : {"<img", "<a ", "<em>", "<code>"}) CHECK_FALSE(has(html, markup));
}

TEST_CASE("Markdown has the table of lines if it is asked for") {
  const Outcome outcome =
      run_on_fake("gputrace --lines --markdown run.md racer a 1 >/dev/null; cat run.md");
  CHECK(has(outcome.out, "| Line | GPU time | Launches |"));
}

TEST_CASE("a race's page shows each interval", "[.browser]") {
  const json page = json::parse(run_on_fake(R"sh(
      gputrace compare --html page.html --run "racer '<img src=x>' 2" "racer '<img src=x>' 1" >/dev/null
      /usr/bin/python3 $BUILD/tests/python/read_page.py page.html)sh")
                                    .out);
  CHECK(page["errors"].empty());
  CHECK(page["images"] == 0);
  for (const char* words : {"B against A", "<img src=x>", "% to -", "faster"})
    CHECK(has(page["text"].get<std::string>(), words));
}

TEST_CASE("the page shows the finding and the work that spills, zooms, and runs no text",
          "[.browser]") {
  const std::string read = "/usr/bin/python3 $BUILD/tests/python/read_page.py page.html";
  const json wrong = printed_by(std::string("gputrace -o t") + hostile_job +
                                "gputrace report t --html page.html;" + read);
  CHECK(wrong["errors"].empty());
  const std::string text = wrong["text"];
  CHECK(has(text, "all 12 printed numbers are wrong"));
  const std::size_t listing = text.find("GPU time Launches Copied Blocked");
  REQUIRE(listing != std::string::npos);
  CHECK(occurrences(text.substr(0, listing), "refuted") == 12);
  CHECK(occurrences(text.substr(0, listing), "about ") == 13);
  CHECK(has(text.substr(listing), "s.launch();"));
  CHECK(occurrences(text.substr(listing), "refuted: ") == 4);
  CHECK(has(text, "s.launch();"));
  CHECK(has(text, hostile_text));
  CHECK(wrong["images"] == 0);
  CHECK(wrong["red_rows"] > 8);
  CHECK(wrong["zoom"] == Approx(2));

  const json right = printed_by("gputrace --html page.html opencl_job 3000000 >/dev/null;" + read);
  CHECK(right["errors"].empty());
  CHECK(right["red_rows"] == 0);
  CHECK(has(right["explained"].get<std::string>(), "between the dashed lines"));
}

}  // namespace
}  // namespace gputrace::test
