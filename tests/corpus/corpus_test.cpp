// Judges the recorded GPU runs afresh.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <map>
#include <optional>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "launcher/formats/terminal.h"
#include "launcher/output/tokens.h"
#include "launcher/saved/trace_reader.h"
#include "tests/corpus/corpus.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

/// How far `corrected` may lie from what the repaired program printed in another run.
constexpr double tolerance = 0.25;

std::string verdict_of(const JudgedClaim& claim) {
  return std::string(name_of(claim.verdict)) + (claim.rule.empty() ? "" : ' ' + claim.rule);
}

/// Some harnesses choose the unit to suit the number.
bool is_near(std::optional<double> corrected, const std::string& truth, bool unit_varies) {
  const Number number = readings_of_token(truth).at(0);
  if (corrected && unit_varies)
    *corrected *= std::pow(1000, std::round(std::log10(number.value / *corrected) / 3));
  return corrected &&
         std::abs(*corrected - number.value) <= tolerance * number.value + number.quantum;
}

bool has_true_number(const JudgedClaim& claim) {
  return std::isfinite(claim.value) && claim.rule != "uneven-work" &&
         claim.rule != "impossible-rate";
}

/// A wait may also go after the timed call, which stands just above.
bool names_place(const std::string& fix, int line) {
  static const std::regex place(R"((before|after|starts at) (?:line |\S+:)(\d+))");
  std::smatch match;
  if (!std::regex_search(fix, match, place)) return false;
  const int named = std::stoi(match[2]);
  return match[1] == "after" ? named < line && named >= line - 6 : named == line;
}

/// What the report gets wrong, a line for each thing.
Strings faults_in(const RecordedRun& run) {
  const Evidence evidence = run.evidence();
  const Report report = judge(evidence);
  Strings faults;
  const auto add = [&](const std::string& what, const std::string& text, const std::string& line) {
    faults.push_back(fmt::format("{}: {} in \"{}\" {}", run.name, text, line, what));
  };
  std::vector<JudgedClaim> left = report.claims;
  const bool unit_varies = has(run.name, "ipython") || has(run.name, "pytest_benchmark");
  for (const ExpectedClaim& expected : expected_claims(run, evidence)) {
    const auto claim = std::ranges::find_if(left, [&](const JudgedClaim& one) {
      return one.line == expected.line && one.text == expected.text;
    });
    if (claim == left.end()) {
      add("is no claim, and not " + expected.verdict, expected.text, expected.line);
      continue;
    }
    if (verdict_of(*claim) != expected.verdict) {
      add(fmt::format("is {}, and not {}", verdict_of(*claim), expected.verdict), claim->text,
          claim->line);
    } else if (expected.truth && has_true_number(*claim) &&
               !is_near(claim->corrected, *expected.truth, unit_varies)) {
      add(fmt::format("is corrected to {}, and not {}",
                      claim->corrected ? fmt::format("{:.3g}", *claim->corrected) : "nothing",
                      *expected.truth),
          claim->text, claim->line);
    }
    left.erase(claim);
  }
  for (const JudgedClaim& claim : left)
    add(fmt::format("is {}, and should be no claim", verdict_of(claim)), claim.text, claim.line);
  for (const Finding& finding : report.findings) {
    if ((run.is_fixed || !has_bug(run.source)) && finding.severity > Severity::note)
      faults.push_back(
          fmt::format("{}: has the {} {}", run.name, name_of(finding.severity), finding.rule));
  }
  if (const std::optional<int> line = line_to_fix(run); line && !report.findings.empty()) {
    const std::string& fix = report.findings.front().explanation.fix;
    if (!names_place(fix, *line))
      faults.push_back(fmt::format("{}: has the fix \"{}\", not line {}", run.name, fix, *line));
  }
  for (const Gap& gap : report.gaps)
    faults.push_back(fmt::format("{}: has the gap {}", run.name, gap.kind));
  return faults;
}

TEST_CASE("each recorded run gives the claims that its program says", "[corpus]") {
  Strings known;
  std::istringstream lines(read_file(corpus_folder() / "shortfalls.txt"));
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with('#')) known.push_back(line);
  }
  const std::vector<RecordedRun> runs = recorded_runs();
  REQUIRE(runs.size() >= 150);
  Strings unknown;
  for (const RecordedRun& run : runs) {
    for (const std::string& fault : faults_in(run)) {
      if (std::erase(known, fault) == 0) unknown.push_back(fault);
    }
  }
  for (const std::string& fault : unknown) std::cout << fault << '\n';
  CHECK(unknown.empty());
  for (const std::string& fault : known) std::cout << "no longer so: " << fault << '\n';
  CHECK(known.empty());
}

TEST_CASE("a report with nothing wrong has at most 20 lines, and its advice suits its reader",
          "[corpus]") {
  std::string all;
  for (const RecordedRun& run : recorded_runs()) {
    const Report report = judge(run.evidence());
    const std::string text = terminal_report(report, false);
    CAPTURE(run.name);
    if (!has(text, "error: ") && !has(text, "warning: ") && report.gaps.empty())
      CHECK(occurrences(text, "\n") <= 20);
    for (const Finding& finding : report.findings) {
      all += finding.explanation.message + finding.explanation.fix;
      if (has(run.name, "do_bench")) CHECK_FALSE(has(finding.explanation.fix, "repeat the work"));
    }
  }
  CHECK(has(all, "from loss.backward()"));
  CHECK(has(all, "and not in each pass at line"));
}

TEST_CASE("nine claims in ten are proved by a plain run, and the bugs get a finding", "[corpus]") {
  std::map<std::string_view, int> bases;
  int claims = 0;
  int bugs = 0;
  int found = 0;
  for (const RecordedRun& run : recorded_runs()) {
    const Report report = judge(run.evidence());
    for (const JudgedClaim& claim : report.claims) {
      ++claims;
      ++bases[claim.basis ? name_of(*claim.basis) : "none"];
      CHECK(claim.formula.empty() == !claim.basis);
      if (claim.verdict != ClaimVerdict::unchecked) CHECK(claim.basis);
    }
    if (run.is_fixed || !has_bug(run.source)) continue;
    ++bugs;
    if (!report.findings.empty() && report.findings.front().severity > Severity::note) ++found;
  }
  std::cout << fmt::format("{} of {} bugs get a finding; bases of {} claims: {}\n", found, bugs,
                           claims, bases);
  CHECK(bases["none"] <= claims / 10);
  CHECK(found >= 117);
}

TEST_CASE("a run that was saved without full values is judged by its digits", "[corpus]") {
  int claims = 0;
  int proved = 0;
  for (RecordedRun run : recorded_runs()) {
    run.name = "format-2/" + run.name;
    if (!exists(corpus_folder() / "runs" / (run.name + trace_suffix))) continue;
    const Evidence evidence = run.evidence();
    const Report report = judge(evidence);
    for (const ExpectedClaim& expected : expected_claims(run, evidence)) {
      ++claims;
      const auto claim = std::ranges::find_if(report.claims, [&](const JudgedClaim& one) {
        return one.line == expected.line && one.text == expected.text;
      });
      if (claim == report.claims.end() || claim->verdict == ClaimVerdict::unchecked) continue;
      INFO(run.name << ": " << claim->line);
      CHECK(verdict_of(*claim) == expected.verdict);
      CHECK(claim->basis != Basis::value);
      ++proved;
    }
  }
  CHECK(claims > 100);
  CHECK(proved > claims / 2);
}

/// What becomes of durations, and of rates, that have nothing to do with the evidence.
struct WrongTies {
  struct Tally {
    double numbers = 0;
    double confirmed = 0;
    double faulted = 0;

    [[nodiscard]] double share() const { return (confirmed + faulted) / numbers; }
  };
  Tally durations;
  Tally rates;

  Tally& of(const JudgedClaim& claim) { return claim.is_rate ? rates : durations; }

  void add(std::span<const JudgedClaim> given, std::span<const JudgedClaim> judged,
           const std::string& own_output) {
    for (const JudgedClaim& claim : given) ++of(claim).numbers;
    for (const JudgedClaim& claim : judged) {
      if (claim.verdict == ClaimVerdict::unchecked || has(own_output, claim.line)) continue;
      ++(claim.verdict == ClaimVerdict::confirmed ? of(claim).confirmed : of(claim).faulted);
    }
  }
};

/// Gives each run the output of others, in place of its own or after it.
WrongTies pair_with_others(bool keeps_own_output) {
  constexpr std::size_t others = 5;
  const std::vector<RecordedRun> runs = recorded_runs();
  std::vector<std::string> outputs;
  std::vector<std::vector<JudgedClaim>> claims;
  for (const RecordedRun& run : runs) {
    const Evidence evidence = run.evidence();
    claims.push_back(judge(evidence).claims);
    outputs.push_back(text_of(evidence));
  }
  WrongTies found;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Evidence evidence = runs[i].evidence();
    for (std::size_t step = 1; step <= others; ++step) {
      const std::size_t other = (i + step * runs.size() / (others + 1)) % runs.size();
      evidence.output = {{"stdout", (keeps_own_output ? outputs[i] + '\n' : "") + outputs[other]}};
      found.add(claims[other], judge(evidence).claims, outputs[i]);
    }
  }
  for (const auto& [kind, tally] :
       {std::pair("durations", found.durations), {"rates", found.rates}}) {
    std::cout << fmt::format(
        "{} a run's own output, of {} unrelated {}: {} confirmed, {} refuted or doubtful\n",
        keeps_own_output ? "after" : "in place of", tally.numbers, kind, tally.confirmed,
        tally.faulted);
  }
  return found;
}

TEST_CASE("another run's numbers are seldom tied to a run's timers", "[corpus][slow][wrong-ties]") {
  const WrongTies found = pair_with_others(GENERATE(true, false));
  CHECK(found.durations.share() <= 0.002);
  CHECK(found.rates.share() <= 0.002);
}

}  // namespace
}  // namespace gputrace::test
