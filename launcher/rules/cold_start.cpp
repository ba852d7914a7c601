// One-off set-up falls inside a timer.
#include <fmt/format.h>

#include <map>

#include "launcher/printed/candidate.h"
#include "launcher/rules/host_severity.h"
#include "launcher/rules/warm_runs.h"
#include "launcher/rules/words.h"
#include "launcher/timers/distribution.h"
#include "launcher/timers/median.h"
#include "launcher/timers/split_runs.h"

namespace gputrace {
namespace {

constexpr double warning_share = 0.2;

/// A run that a printed minimum or median passed over was dropped, as a warm-up is.
bool is_in_printed_number(const Run& run) {
  return run.printed != nullptr && run.printed->summary.chosen.value_or(run.sample) == run.sample;
}

bool is_meant_to_be_cold(const Run& run) {
  return is_labelled(run, {"warm", "cold", "first", "init", "setup", "set up", "set-up", "startup",
                           "start up", "start-up", "compil", "jit", "build", "load", "creat"});
}

/// Presumed compilation counts only as far as the warm runs bear it out.
double certain_set_up_ms(const Split& split, std::optional<double> warm_ms) {
  const double all = split.sum_of(set_up_parts);
  const double excess = warm_ms ? split.total() - split[Part::gputrace] - *warm_ms : 0;
  return std::clamp(excess, all - split.presumed_jit, all);
}

/// The largest share that set-up has in any printed number, unless a warm one stands beside it.
double share_of_printed(const Timer& timer, std::optional<double> warm_ms) {
  struct Total {
    double set_up = 0;
    double all = 0;
  };
  std::map<const Series*, std::map<const Match*, Total>> totals;
  for (const Run& run : timer.runs) {
    if (!run.split || !is_in_printed_number(run) || is_meant_to_be_cold(run)) continue;
    Total& total = totals[run.printed->series][run.printed];
    total.set_up += certain_set_up_ms(*run.split, warm_ms);
    total.all += run.split->total() - (*run.split)[Part::gputrace];
  }
  double largest = 0;
  for (const auto& [series, numbers] : totals) {
    double least = 1;
    for (const auto& [match, total] : numbers)
      least = std::min(least, total.all > 0 ? total.set_up / total.all : 0);
    largest = std::max(largest, least);
  }
  return largest;
}

std::string fix_for(Part cause, bool recurs) {
  if (cause == Part::migration)
    return "prefetch the memory with cudaMemPrefetchAsync before the timer starts";
  if (cause == Part::library_set_up)
    return "create the library's handle or plan before the timer starts, and warm it up with one "
           "call";
  if (recurs) return "do the set-up once, outside the loop";
  return "warm up: run the same work once, and wait for it, before the timer starts";
}

Review review(const Timer& timer) {
  const bool is_printed =
      std::ranges::any_of(timer.runs, [](const Run& run) { return run.printed != nullptr; });
  Runs cold;
  for (const Run& run : timer.runs) {
    if (is_cold(run) && (!is_printed || is_in_printed_number(run))) cold.push_back(&run);
  }
  const std::optional<Split> split = mean_split(cold);
  if (!split) return {};

  const std::optional<double> warm_ms =
      median(known_values(warm_runs(timer), [](const Run* run) { return run->reported_ms; }));
  const double share = share_of_printed(timer, warm_ms);
  const Part cause = split->largest_of(set_up_parts);
  std::string message = fmt::format(
      "Set-up takes {}{} of {}, the largest part in {}.", split->presumed_jit > 0 ? "up to " : "",
      duration(split->sum_of(set_up_parts)),
      cold.size() == 1 ? "one run" : fmt::format("each of {} runs", cold.size()), words_for(cause));
  if (share >= warning_share)
    message += fmt::format(" That is {} of the printed number.", percent(share, 1));
  if (warm_ms) message += fmt::format(" A warm run takes {}.", duration(*warm_ms));
  return {share >= warning_share ? Severity::warning : Severity::note,
          cold,
          {.title = "one-off set-up falls inside the timer",
           .message = message,
           .fix = fix_for(cause, cold.size() > 2 && !warm_ms),
           .split = split}};
}

}  // namespace

extern const Rule cold_start_rule{.name = "cold-start", .review = review};

}  // namespace gputrace
