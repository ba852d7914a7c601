#include "tests/corpus/corpus.h"

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>

#include "launcher/saved/load.h"
#include "launcher/support/words.h"
#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.emplace_back(trimmed(line));
  return lines;
}

struct Capture {
  std::size_t line;
  std::ptrdiff_t column;
  std::string text;
};

std::vector<Capture> captures_in(const std::vector<std::string>& lines, const std::regex& pattern) {
  std::vector<Capture> found;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (std::smatch match; std::regex_search(lines[i], match, pattern))
      found.push_back({i, match.position(1), match[1]});
  }
  return found;
}

/// What the repaired program printed alone or, where that was not recorded, under gputrace.
std::string true_output_of(const RecordedRun& run) {
  const std::string stem = corpus_folder() / "runs" / run.name;
  if (std::filesystem::exists(stem + ".true.txt")) return read_file(stem + ".true.txt");
  const bool has_twin = std::filesystem::exists(stem + ".fixed" + trace_suffix);
  return has_twin ? text_of(RecordedRun{run.name + ".fixed"}.evidence()) : "";
}

}  // namespace

std::filesystem::path corpus_folder() { return source_folder() / "tests/corpus"; }

std::string text_of(const Evidence& evidence) {
  std::string text;
  for (const OutputStream& stream : evidence.output) text += stream.text;
  return text;
}

Evidence RecordedRun::evidence() const {
  TraceReader reader(corpus_folder() / "runs" / (name + trace_suffix));
  return load_evidence(reader);
}

bool has_bug(const std::filesystem::path& source) {
  const std::string text = read_file(source);
  return has(text, " claim: refuted") || has(text, " claim: doubtful");
}

std::vector<RecordedRun> recorded_runs() {
  std::vector<RecordedRun> runs;
  for (const auto& entry : std::filesystem::directory_iterator(corpus_folder() / "programs")) {
    if (entry.path().extension() == ".h" || !entry.path().has_extension()) continue;
    const std::string name = entry.path().stem();
    runs.push_back({name, entry.path()});
    if (has_bug(entry.path())) runs.push_back({name + ".fixed", entry.path(), true});
  }
  std::ranges::sort(runs, {}, &RecordedRun::name);
  return runs;
}

std::optional<int> line_to_fix(const RecordedRun& run) {
  static const std::regex annotation(R"(\n(?://|#) fix: (\d+)\n)");
  const std::string source = read_file(run.source);
  std::smatch match;
  if (run.is_fixed || !std::regex_search(source, match, annotation)) return std::nullopt;
  return std::stoi(match[1]);
}

std::vector<ExpectedClaim> expected_claims(const RecordedRun& run, const Evidence& evidence) {
  static const std::regex annotation(R"(^(?://|#) claim: ([a-z -]+) /(.*)/$)");
  const std::vector<std::string> lines = lines_of(text_of(evidence));
  const std::vector<std::string> true_lines = lines_of(true_output_of(run));
  std::map<std::pair<std::size_t, std::ptrdiff_t>, ExpectedClaim> expected;
  for (const std::string& comment : lines_of(read_file(run.source))) {
    std::smatch parts;
    if (!std::regex_match(comment, parts, annotation)) continue;
    const std::regex pattern(parts[2].str());
    const std::vector<Capture> found = captures_in(lines, pattern);
    const std::vector<Capture> truths = captures_in(true_lines, pattern);
    INFO(run.name << ": " << comment);
    CHECK_FALSE(found.empty());
    for (std::size_t i = 0; i < found.size(); ++i) {
      ExpectedClaim claim{lines[found[i].line], found[i].text,
                          run.is_fixed ? "confirmed" : parts[1].str()};
      if (claim.verdict != "confirmed") claim.truth = truths.at(i).text;
      expected.try_emplace({found[i].line, found[i].column}, claim);
    }
  }
  std::vector<ExpectedClaim> all;
  all.reserve(expected.size());
  for (const auto& [place, claim] : expected) all.push_back(claim);
  return all;
}

}  // namespace gputrace::test
