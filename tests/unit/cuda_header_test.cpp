// Holds the table of entry points against cuda.h. GPUTRACE_TEST_CUDA_HEADERS names a folder with
// another release's, as scripts/check-newest-cuda does.
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "tests/support/catch.h"
#include "tests/support/shell.h"

namespace gputrace::test {
namespace {

/// Each symbol's fields, as text.
std::map<std::string, std::string> known_functions() {
  return {
#define ROW(symbol, ...) {symbol, #__VA_ARGS__},
#include "libinterpose/cuda/entry_points.def"
  };
}

std::set<std::string> harmless() {
  std::set<std::string> names;
  std::istringstream lines(read_file(source_folder() / "tests/unit/harmless_cuda_functions.txt"));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string name; words >> name;) names.insert(name);
  }
  return names;
}

/// Each symbol's parameters, older versions and per-thread twins included.
std::map<std::string, Strings> declarations() {
  const Outcome header = Shell().run(R"(
    include=${GPUTRACE_TEST_CUDA_HEADERS:-$(cat "$BUILD/tests/cuda_headers")}
    for view in __CUDA_API_VERSION_INTERNAL CUDA_API_PER_THREAD_DEFAULT_STREAM; do
      cpp -P -D$view -I"$include" "$include/cuda.h"
    done | tr '\n' ' ' | grep -oE 'CUresult +cu\w+ *\([^;]*\) *;' | sed -E 's/^CUresult +//')");
  std::map<std::string, Strings> found;
  std::istringstream lines(header.out);
  for (std::string name, list; std::getline(std::getline(lines, name, '('), list);) {
    Strings& parameters = found[name.substr(0, name.find(' '))] = {};
    std::istringstream parts(list);
    for (std::string part; std::getline(parts, part, ',');) parameters.push_back(part);
  }
  return found;
}

TEST_CASE("every function that takes a stream, an event or a graph is accounted for") {
  const auto known = known_functions();
  const auto listed = harmless();
  const auto declared = declarations();
  REQUIRE(declared.size() > 400);
  const std::regex handle(R"(\bCU(stream|event|graph|graphExec)\b)");
  const std::regex per_thread("_pt(sz|ds)$");
  for (const auto& [name, parameters] : declared) {
    CAPTURE(name);
    const bool is_harmless = listed.contains(std::regex_replace(name, per_thread, ""));
    const auto row = known.find(name);
    if (row == known.end()) {
      const auto is_handle = [&](const std::string& text) {
        return std::regex_search(text, handle);
      };
      CHECK((is_harmless || std::ranges::none_of(parameters, is_handle)));
      continue;
    }
    CHECK_FALSE(is_harmless);
    // A hook forwards fourteen integers or pointers.
    CHECK(parameters.size() <= 14);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const std::string& type = parameters[i];
      CHECK((has(type, "*") || !(has(type, "float ") || has(type, "double "))));
      const bool is_placed = row->second.starts_with("copy") || row->second.starts_with("memset") ||
                             has(row->second, ".stream");
      if (is_placed && has(type, "CUstream ") && !has(type, "*"))
        CHECK(has(row->second + ',', ".stream = " + std::to_string(i) + ','));
    }
  }
}

}  // namespace
}  // namespace gputrace::test
