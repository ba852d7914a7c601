#include "launcher/symbols/harness.h"

#include <algorithm>

namespace gputrace {
namespace {

using Pattern = std::regex;

const std::vector<Harness>& all_harnesses() {
  static const std::vector<Harness> all{
      {.name = "timeit",
       .paths = {"<timeit-src>", "/timeit.py"},
       .start = Pattern("^inner "),
       .stop = Pattern("^inner "),
       .divides_runs = true,
       .result = Pattern(R"(^\d+ loops?, best of \d+: )")},
      {.name = "torch.utils.benchmark",
       .paths = {"/torch/utils/benchmark/"},
       .start = Pattern("^timer inner "),
       .stop = Pattern("^timer inner "),
       .divides_runs = true,
       .result = Pattern(R"(^(Median: |Mean: )?[\d.]+ [mun]?s$)"),
       .no_claims = {Pattern("(IQR:.*)")}},
      {.name = "IPython",
       .paths = {"<magic-timeit>", "<timed ", "/IPython/core/magics/execution.py"},
       .start = Pattern("^(inner|time) "),
       .stop = Pattern("^(inner|time) "),
       .divides_runs = true,
       .result = Pattern(R"(^Wall time: | per loop \(mean )"),
       .no_claims = {Pattern("^((?:The slowest run|CPU times|Compiler|Parser).*)")}},
      {.name = "pytest",
       .paths = {"/_pytest/"},
       .no_claims = {Pattern(R"(\d \w+ in ([\d.]+s.*))")}},
      {.name = "pytest-benchmark",
       .paths = {"/pytest_benchmark/"},
       .start = Pattern("^runner "),
       .stop = Pattern("^runner "),
       .divides_runs = true,
       .result = Pattern("^test_"),
       .no_claims = {Pattern("^(benchmark: .*defaults.*)"), Pattern(R"(\d (\(>?[\d.]+\)))"),
                     Pattern(R"(^\w+(\[.*\]) +[\d,.]+ )"),
                     Pattern(R"re(("(?:m.._time|iqr|q[13]|[lh]d15iqr)":.*))re")}},
      {.name = "tqdm",
       .paths = {"/tqdm/"},
       .start = Pattern("^(__init__|reset) "),
       .stop = Pattern("^format_dict $")},
      {.name = "do_bench", .paths = {"/triton/testing.py"}},
      {.name = "cupyx.profiler",
       .paths = {"/cupyx/profiler/_time.py"},
       .result = Pattern("CPU: .* GPU-"),
       .no_claims = {Pattern("(CPU: .*? us) +GPU-")}},
      {.name = "Google Benchmark",
       .paths = {"/libbenchmark.so", "/include/benchmark/benchmark.h", "/benchmark-src/"},
       .functions = {"benchmark::State::", "benchmark::internal::", "benchmark::ChronoClockNow",
                     "benchmark::ThreadCPUUsage", "benchmark::ProcessCPUUsage"},
       .start = Pattern("(ResumeTiming|StartKeepRunning) "),
       .stop = Pattern("(PauseTiming|FinishKeepRunning) "),
       .fix_for_cpu_clock = "add ->UseRealTime() to the BENCHMARK(...) line",
       .divides_runs = true,
       .result = Pattern(R"(^\S+ +[\d.]+ [nmu]?s +[\d.]+ [nmu]?s +\d)"),
       .no_claims = {Pattern(R"(^(.*_(?:stddev|cv|BigO|RMS)[" ].*))"),
                     Pattern(R"(^[^/]+?(/\S*)? +[\d.]+ [nmu]?s +([\d.]+ [nmu]?s +\d+))"),
                     Pattern(R"(^("[^"]*"),\d+,[^,]+,([^,]+),[nmu]?s,)"),
                     Pattern(R"re(("(?:cpu_time|name|run_name)":.*))re")}},
      {.name = "NVBench",
       .paths = {"/libnvbench", "/cuda/bench/"},
       .functions = {"nvbench::"},
       .result = Pattern(R"(^Pass: |\dx \|)"),
       .no_claims = {Pattern(R"(([\d.]+ms CPU))"), Pattern(R"(([\d.]+s total wall))"),
                     Pattern(R"(\dx \|([^|]*)\|[^|]*% \|)")}},
  };
  return all;
}

}  // namespace

const Harness* harness_of(const Location& frame) {
  const auto is_in_path = [&](std::string_view part) {
    return frame.module->find(part) != std::string::npos ||
           frame.file->find(part) != std::string::npos;
  };
  const auto starts_function = [&](std::string_view name) {
    return frame.function->starts_with(name);
  };
  const auto found = std::ranges::find_if(all_harnesses(), [&](const Harness& harness) {
    return std::ranges::any_of(harness.paths, is_in_path) ||
           std::ranges::any_of(harness.functions, starts_function);
  });
  return found != all_harnesses().end() ? &*found : nullptr;
}

const Harness* harness_behind(const Stack& call) {
  for (const Location& frame : call.frames()) {
    if (frame.is_user_code()) break;
    if (const Harness* const harness = harness_of(frame)) return harness;
  }
  return nullptr;
}

}  // namespace gputrace
