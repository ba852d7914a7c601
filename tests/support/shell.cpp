#include "tests/support/shell.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support/catch.h"

namespace gputrace::test {
namespace {

Strings column(const nlohmann::json& rows, const char* key) {
  Strings values;
  for (const auto& row : rows) values.push_back(row.at(key));
  return values;
}

}  // namespace

Strings Outcome::findings() const {
  Strings found = column(report.at("findings"), "rule");
  const Strings severities = column(report.at("findings"), "severity");
  for (std::size_t i = 0; i < found.size(); ++i) found[i] += ' ' + severities[i];
  return found;
}

Strings Outcome::objections() const {
  Strings found = findings();
  std::erase_if(found, [](const std::string& finding) { return finding.ends_with(" note"); });
  return found;
}

Strings Outcome::without_advice() const {
  Strings found = findings();
  for (const std::string rule : {"cold-start", "launch-bound", "no-tensor-cores", "pageable-copies",
                                 "too-short", "unstable-conditions"}) {
    std::erase(found, rule + " note");
  }
  return found;
}

Strings Outcome::verdicts() const { return column(report.at("timers"), "verdict"); }
Strings Outcome::gaps() const { return column(report.at("gaps"), "kind"); }

const nlohmann::json& Outcome::claim(const std::string& words) const {
  INFO(err);
  for (const auto& claim : report.at("claims")) {
    if (has(claim["line"].get<std::string>(), words)) return claim;
  }
  FAIL("no claim has " << words);
  std::abort();
}

double Outcome::printed(const std::string& label) const {
  const std::size_t at = out.find(label + ' ');
  REQUIRE(at != std::string::npos);
  return std::stod(out.substr(at + label.size()));
}

Shell::Shell(Driver driver)
    : uses_fake_(driver == Driver::fake || (driver == Driver::either && !on_real_gpu())) {}

Outcome Shell::run(const std::string& command) const {
  const auto build = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  setenv("BUILD", build.c_str(), 1);
  setenv("SCRATCH", folder_.path().c_str(), 1);
  std::filesystem::remove(file("report.json"));
  std::filesystem::create_directory(file("tmp"));
  std::ofstream(file("command"))
      << R"(export PATH="$BUILD/bin:$BUILD/tests:$PATH" TMPDIR="$SCRATCH/tmp"; ulimit -c 0)" << '\n'
      << (uses_fake_ ? R"(export LD_LIBRARY_PATH="$BUILD/tests/fakes:$LD_LIBRARY_PATH")" : "")
      << '\n'
      << R"(traced() { gputrace --json report.json "$@"; })" << '\n'
      << command << '\n';
  const int status =
      std::system(R"(cd "$SCRATCH" && timeout 120 bash command >out 2>err </dev/null)");

  Outcome outcome{WEXITSTATUS(status), read_file(file("out")), read_file(file("err")), {}};
  const std::string report = read_file(file("report.json"));
  if (!report.empty()) outcome.report = nlohmann::json::parse(report);
  return outcome;
}

bool on_real_gpu() { return std::getenv("GPUTRACE_TEST_GPU") != nullptr; }

std::filesystem::path source_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path() / "source";
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace gputrace::test
