#include "launcher/output/label.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "launcher/support/units.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

std::vector<std::string_view> split(std::string_view words) {
  std::vector<std::string_view> all;
  for (words = trimmed(words); !words.empty(); words = trimmed(words.substr(all.back().size())))
    all.push_back(words.substr(0, words.find(' ')));
  return all;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_general(std::string_view word) {
  return is_one_of(
             word,
             {"time",    "times",   "latency", "overhead", "cost", "elapsed", "duration", "total",
              "avg",     "average", "mean",    "median",   "min",  "max",     "best",     "worst",
              "fastest", "slowest", "minimum", "maximum",  "std",  "stddev",  "first",    "last",
              "in",      "of",      "the",     "s",        "#",    "/",       "+"}) ||
         (word.size() > 1 && word.front() == 'p' && is_digit(word[1])) || unit_in(word);
}

/// Leaves out names such as moe_dispatch and launchTiles, but not launch_time_ms.
std::string without_names(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const auto length =
        std::ranges::find_if(text,
                             [](char c) { return !is_letter(c) && !is_digit(c) && c != '_'; }) -
        text.begin();
    const std::string_view name =
        text.substr(0, static_cast<std::size_t>(std::max<std::ptrdiff_t>(length, 1)));
    text.remove_prefix(name.size());
    const std::string words = words_of(name);
    const auto parts = split(words);
    const auto is_plain = [](std::string_view word) {
      return is_general(word) ||
             is_one_of(word, {"launch", "enqueue", "submit", "host", "cpu", "per", "call", "only"});
    };
    kept += parts.size() < 2 || std::ranges::all_of(parts, is_plain) ? name : "name";
  }
  return kept;
}

/// Whether word `i` is the object of a preposition, as in "per launch" or "copy to host", but not
/// in "time to launch".
bool is_an_object(const std::vector<std::string_view>& all, std::size_t i) {
  const std::string_view before = i > 0 ? all[i - 1] : "";
  return is_one_of(before, {"per", "/", "each", "to", "on", "using", "with", "by"}) &&
         all[i] != "enqueue" && all[i] != "submit" && (before != "to" || all[i] != "launch");
}

/// Whether the verb is about something other than GPU work, as in "submit order matching" or
/// "launch rocket".
bool submits_something_else(const std::vector<std::string_view>& all, std::size_t verb) {
  if (!is_one_of(all[verb], {"submit", "enqueue", "launch"}) || verb + 1 == all.size())
    return false;
  const std::string_view object = all[verb + 1];
  return !is_general(object) &&
         !is_one_of(object, {"kernel", "kernels", "work", "call",  "calls", "only", "loop",
                             "took",   "per",     "name", "all",   "a",     "one",  "on",
                             "for",    "cpu",     "host", "graph", "async", "phase"});
}

/// "host" and "CPU" alone may also name the clock, so they count only if `is_host_enough`.
bool means_launch_time(std::string_view text, bool is_host_enough) {
  const std::string words = words_of(without_names(text));
  if (mentions(words, {"+ ", "and ", "sync", "exec", "complet", "finish", "incl"})) return false;
  const auto all = split(words);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string_view after = i + 1 < all.size() ? all[i + 1] : "";
    if (all[i] == "cpu" && after == "in" && mentions(words, {"call"})) return true;
    if (is_an_object(all, i) || submits_something_else(all, i)) continue;
    if (is_one_of(all[i], {"enqueue", "enqueued", "enqueuing", "enqueueing", "submit", "submitting",
                           "submission", "launching"}))
      return true;
    // "launch 3 took" numbers the launches, and "kernel (CPU)" names a clock.
    if (all[i] == "launch" && after != "#" && after != "config") return true;
    if (is_one_of(all[i], {"dispatch", "issue", "api", "call"}) && after == "overhead") return true;
    if (is_one_of(all[i], {"host", "cpu"}) &&
        (is_one_of(after, {"side", "time", "overhead", "cost", "latency"}) ||
         (is_host_enough && (after.empty() || is_general(after)))) &&
        !mentions(words, {"kernel", "gpu", "device"}))
      return true;
  }
  return false;
}

/// The word after "per" or a slash, unless that is a unit of time.
std::optional<std::string_view> item_in(const std::vector<std::string_view>& all) {
  for (std::size_t i = 0; i + 1 < all.size(); ++i) {
    if (is_one_of(all[i], {"per", "/", "each"}) && !is_general(all[i + 1])) return all[i + 1];
  }
  return std::nullopt;
}

/// Whether the label names a setting, such as a timeout. In "window 512: 3 ms" and "3 ms per
/// window" the word does not describe the time, so it is ignored.
bool names_a_setting(std::string_view words) {
  if (const std::size_t number = words.rfind('#'); number != npos) words.remove_prefix(number);
  if (const std::size_t item = std::min(words.find(" / "), words.find(" per ")); item != npos)
    words = words.substr(0, item + 1);
  return mentions(
      words,
      {"timeout",   "time out", "limit",  "interval",    "eta ",      "remaining", "budget",
       "sleep",     "delay",    "period", "step size",   "time step", "timestep",  "dt ",
       "simulated", "sim time", "t ",     "resolution",  "target",    "every",     "deadline",
       "threshold", "bound ",   "window", "hop ",        "length",    "audio",     "video",
       "slo ",      "sla ",     "peak",   "theoretical", "nominal",   "estimated", "projected",
       "expected",  "timestamp"});
}

/// "compiled: 3 ms" and "jit: 3 ms/iter" name the variant that is timed, and not its compilation.
bool means_compilation(std::string_view words, bool is_per_item) {
  return mentions(words, {"compilation", "compiling", "compile time", "compile took",
                          "compiled in ", "jit time"}) ||
         (mentions(words, {"compil", "jit"}) && !is_per_item &&
          !mentions(words, {"compiled", "torch compile", "jitted"}));
}

void read_statistic(const std::string& words, Label& label) {
  const auto quantile = [&](double fraction) {
    label.statistic = Statistic::quantile;
    label.fraction = fraction;
  };
  // The last word decides: "total of 5, mean".
  for (const std::string_view word : split(words)) {
    if (is_one_of(word, {"avg", "average", "mean", "averaged"})) label.statistic = Statistic::mean;
    if (is_one_of(word, {"total", "sum"}) && !label.statistic) label.statistic = Statistic::sum;
    if (is_one_of(word, {"min", "minimum", "best", "fastest"})) quantile(0);
    if (is_one_of(word, {"max", "maximum", "worst", "slowest"})) quantile(1);
    if (is_one_of(word, {"median", "med"})) quantile(0.5);
    int percent = 0;
    if (word.size() > 1 && word.front() == 'p' &&
        std::from_chars(word.data() + 1, word.end(), percent).ptr == word.end() && percent < 1000)
      quantile(percent / (percent > 100 ? 1000.0 : 100.0));
  }
}

}  // namespace

Label label_of(std::string_view text) {
  const std::string words = words_of(text);
  const auto says = [&](std::initializer_list<std::string_view> stems) {
    return mentions(words, stems);
  };
  const std::optional<std::string_view> item = item_in(split(words));
  const bool names_cpu =
      says({"cpu", "host ", "serial", "sequential", "reference", "numpy", "openmp"});
  const bool compiles = means_compilation(words, item.has_value());
  Label label{
      .is_setting = names_a_setting(words),
      .is_spread = says({"std", "sd ", "sigma", "deviation", "variance", "iqr", "jitter", "spread",
                         "mad ", "ci ", "stderr", "sem ", "±", "+ / "}),
      .is_cpu_work =
          names_cpu || compiles ||
          says({"load", "read ", "reading", "pars", "init", "verif", "build", "setup", "set up"}),
      .names_cpu = names_cpu,
      .is_gpu_work = says({"gpu", "kernel", "cuda", "device", "opencl", "h2d", "d2h"}),
      .means_launch_time = means_launch_time(text, false),
      .may_mean_launch_time = means_launch_time(text, true),
      .means_cpu_clock = says({"cpu time", "process time", "user time"}),
      .means_wait = says({"wait", "sync", "drain", "stall"}),
      .means_set_up = (compiles || says({"warmup", "warm up", "warming", "cold", "first", "init",
                                         "setup", "set up", "startup", "start up", "build", "load",
                                         "creat", "spawn", "captur", "instantiat"})) &&
                      !says({"after ", "excl", "without", "no warm", "# warm"}),
      .means_allocation = says({"alloc", "malloc", "free", "release", "cleanup", "clean up"}),
      .means_nothing_runs = says({"empty", "noop", "no op", "null ", "overhead"}),
      .is_total = says({"total", "overall", "whole", "end to end", "e2e", "wall", "program",
                        "application", "entire", "finished", "done ", "completed", "总"}),
      .is_end_to_end = says(
          {"overall", "whole", "end to end", "e2e", "program", "application", "entire", "script"}),
      .names_kernel = says({"kernel"}),
      .names_items =
          item && !mentions(*item, {"iter", "it", "launch", "call", "run", "step", "kernel", "rep",
                                    "loop", "pass", "round", "trial", "sweep"}),
      .numbers_rounds = says({"iter #", "iteration #", "step #", "epoch #", "run #", "round #",
                              "trial #", "pass #", "frame #", "rep #", "request #"}),
      .means_sum_of_parts =
          says({"sum ", "summed", "serial", "sequential", "cumulat", "accumulat", "aggregat"}),
      .names_cache =
          says({"cache", "l1", "l2", "shared", "smem", "const", "tex", "register", "on chip"}),
      .names_sparsity = says({"spars", "spmm"}),
      .names_precision = says(
          {"tf32", "tf #", "tensor core", "tensorcore", "tensor op", "precision", "math mode"}),
      .names_profiler = says({"profil", "trac"}),
      .is_share_of_peak = says({"mfu", "hfu", "mbu", "of peak", "of the peak", "of theoretical"})};
  if (item && item->starts_with("item")) label.names_items = true;
  read_statistic(words, label);
  label.is_per_item = item || label.statistic == Statistic::mean || says({"each ", "每", "平均"});
  return label;
}

bool lacks_subject(std::string_view text) {
  const std::string words = words_of(text);
  return std::ranges::all_of(split(words), is_general);
}

}  // namespace gputrace
