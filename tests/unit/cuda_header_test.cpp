// Holds the table of entry points against cuda.h, and that of matrix products against cuBLAS's.
// GPUTRACE_TEST_CUDA_HEADERS names a folder with another release's, as scripts/check-newest-cuda
// does.
#include <library_types.h>

#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "libinterpose/cublas/functions.h"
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
std::map<std::string, Strings> declarations(const std::string& file = "cuda.h",
                                            const std::string& result = "CUresult") {
  const Outcome header = Shell().run("file=" + file + " result=" + result + R"(
    include=${GPUTRACE_TEST_CUDA_HEADERS:-$(cat "$BUILD/tests/cuda_headers")}
    [[ $file == cuda.h ]] || language=-xc++
    for view in __CUDA_API_VERSION_INTERNAL CUDA_API_PER_THREAD_DEFAULT_STREAM; do
      cpp $language -P -D$view -I"$include" "$include/$file"
    done | tr '\n' ' ' | grep -oE "$result"' +cu\w+ *\([^;]*\) *;' | sed -E "s/^$result +//" )");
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

TEST_CASE("the table of matrix products agrees with cuBLAS's headers", "[native]") {
  namespace cublas = interpose::cublas;
  auto declared = declarations("cublasLt.h", "cublasStatus_t");
  const auto is_at = [](const Strings& parameters, std::size_t position, const std::string& name) {
    return std::regex_search(parameters.at(position),
                             std::regex(" " + name + R"((\[\])? *(\) *;)?$)"));
  };
  for (const cublas::Function& function : cublas::functions) {
    for (const std::string suffix : {"", "_64"}) {
      CAPTURE(function.name, suffix);
      const Strings& parameters = declared[function.name + suffix];
      REQUIRE(parameters.size() <= 23);
      CHECK((is_at(parameters, 3, "m") && is_at(parameters, 4, "n") && is_at(parameters, 5, "k")));
      CHECK(is_at(parameters, 7, function.b != interpose::absent ? "A" : "Aarray"));
      CHECK(is_at(parameters, 8, "Atype") == (function.element == nullptr));
      CHECK((function.b == interpose::absent || is_at(parameters, function.b, "B")));
      CHECK((function.batch == interpose::absent
                 ? !has(function.name, "Batched")
                 : is_at(parameters, function.batch, "batchCount")));
    }
  }
  const Strings& lt = declared[cublas::lt::product];
  CHECK((is_at(lt, cublas::lt::a + 1, "Adesc") && is_at(lt, cublas::lt::b, "B") &&
         is_at(lt, cublas::lt::d + 1, "Ddesc")));
  for (const auto& [code, precision] : {std::pair(CUDA_R_16BF, trace::Precision::bf16),
                                        {CUDA_R_16F, trace::Precision::fp16},
                                        {CUDA_C_32F, trace::Precision::fp32},
                                        {CUDA_R_64F, trace::Precision::fp64},
                                        {CUDA_R_8I, trace::Precision::int8},
                                        {CUDA_R_8F_E5M2, trace::Precision::fp8}})
    CHECK(std::ranges::find(cublas::elements, static_cast<std::uint32_t>(code),
                            &cublas::Element::code)
              ->precision == precision);
}

}  // namespace
}  // namespace gputrace::test
