// How the report names a timer and a printed number when there is too little room for all.

#include <numeric>

#include "launcher/compare/presentation.h"
#include "launcher/formats/terminal.h"
#include "launcher/support/text.h"
#include "tests/support/catch.h"
#include "tests/support/counting_program.h"

namespace gputrace::test {
namespace {

struct NamedRows : CountingProgram {
  [[nodiscard]] std::string brief() const { return terminal_report(report(), false); }
  [[nodiscard]] std::string verbose() const {
    return terminal_report(report(), false, {.is_verbose = true});
  }
  [[nodiscard]] std::vector<std::string> shapes() const {
    std::vector<std::string> found;
    for (const TimerSummary& timer : report().timers) found.push_back(timer.shape);
    return found;
  }
  /// One timer takes the kernels in turn. Returns each kernel's times.
  std::vector<std::vector<double>> take_turns(const std::vector<std::string>& kernels, int rounds) {
    std::vector<std::vector<double>> times(kernels.size());
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t i = 0; i < kernels.size(); ++i) {
        name_kernels(kernels[i]);
        times[i].push_back(time_kernels(1, 2.0 + static_cast<double>(i), true));
      }
    }
    return times;
  }
};

TEST_CASE_METHOD(NamedRows, "kernels that take turns keep their names, and their warm-ups") {
  const std::vector<std::string> names{"Copy", "Scale", "Triad"};
  const auto times = take_turns(names, 6);
  for (std::size_t i = 0; i < names.size(); ++i)
    show(names[i] + ": mean {} ms", std::reduce(times[i].begin() + 1, times[i].end()) / 5);
  CHECK(shapes() == std::vector<std::string>{"Copy: mean", "Scale: mean", "Triad: mean"});
}

TEST_CASE_METHOD(NamedRows, "numbered variants are not the rounds of a loop") {
  show("#1 naive {} ms", time_kernels(1, 9, true));
  show("#2 tiled {} ms", time_kernels(1, 5, true));
  show("#3 fused {} ms", time_kernels(1, 2, true));
  CHECK(shapes() == std::vector<std::string>{"#1 naive", "#2 tiled", "#3 fused"});
}

TEST_CASE_METHOD(NamedRows, "long rows are titled by the words in which they differ") {
  for (const int width : {768, 4096}) {
    show(fmt::format("operation=normalize layout=rows width={} took {{}} ms", width),
         time_kernels(1, width / 256.0, true));
  }
  CHECK(has(verbose(), "(…layout=rows width=768)"));
  CHECK(has(verbose(), "(…layout=rows width=4096)"));
}

TEST_CASE_METHOD(NamedRows, "instances of a kernel are titled by their arguments") {
  take_turns({"_Z4scanILi1EEvv", "_Z4scanILi32EEvv"}, 3);
  CHECK(has(verbose(), "(scan<1>)"));
  CHECK(has(verbose(), "(scan<32>)"));
  const Comparison comparison = compare(report(), report());
  CHECK(has(terminal_comparison(comparison, false), "(scan<32>)"));
}

TEST_CASE_METHOD(NamedRows, "a label that is cut keeps the word that names the number") {
  show(R"({{"operation": "normalize", "layout": "rows", "device": "first", "latency_ms": {}}})",
       time_kernels(1, 3, true));
  CHECK(has(brief(), R"(… "latency_ms": 3.0)"));
}

TEST_CASE_METHOD(NamedRows, "a quote has no timestamp, and no half of a bracket") {
  const double first = time_kernels(1, 3, true);
  const double second = time_kernels(1, 8, true, 20);
  const double third = time_kernels(1, 17, true, 30);
  output = fmt::format("2026-01-02 10:11:12,345 pass took {} ms, sort (ms) {} [{} ms]\n",
                       formatted(first, 3), formatted(second, 3), formatted(third, 3));
  CHECK(claim(0).quote.starts_with("pass took 3.0"));
  CHECK(has(claim(1).quote, "… sort (ms) 8.0"));
  CHECK(has(claim(2).quote, "… 17.0"));
}

TEST_CASE_METHOD(NamedRows, "the first number of a dictionary is quoted without its brace") {
  const double first = time_kernels(1, 3, true);
  const double second = time_kernels(1, 8, true, 20);
  output = fmt::format("{{'forward_ms': {}, 'backward_ms': {}}}\n", formatted(first, 3),
                       formatted(second, 3));
  CHECK(claim(0).quote.starts_with("'forward_ms': 3.0"));
}

TEST_CASE_METHOD(NamedRows, "a helper's total over its callers names the helper once") {
  double total = 0;
  for (int caller = 0; caller < 12; ++caller) {
    const auto site = static_cast<trace::Id>(100 + 2 * caller);
    for (const int end : {0, 1}) {
      frames[site + static_cast<trace::Id>(end)] = {{"/home/a.cu", 10 + end, "timed", "/home/a"},
                                                    {"/home/a.cu", 50 + caller, "main", "/home/a"}};
    }
    total += time_kernels(1, 1 + caller, true, site);
  }
  show("total {} ms", total);
  CHECK(claim().formula == "a.cu:10-11, added over 12 callers");
}

}  // namespace
}  // namespace gputrace::test
