#include "launcher/ties/prove.h"

#include <algorithm>
#include <ranges>

#include "launcher/ties/columns.h"
#include "launcher/ties/divisions.h"
#include "launcher/ties/timers_in_use.h"

namespace gputrace {
namespace {

using Kind = Meaning::Kind;

/// One tie for each different time that is printed as a duration. Empty if there are too many.
std::vector<const Tie*> printed_times(const Ties& ties) {
  std::map<double, const Tie*> by_time;
  for (const auto& [place, tie] : ties.entries()) {
    if (!tie.is_rate) by_time.try_emplace(tie.summary.milliseconds, &tie);
    if (by_time.size() > limits::times_for_a_count / 2) return {};
  }
  const auto all = std::views::values(by_time);
  return {all.begin(), all.end()};
}

/// A number without a label can be a rate only by its full value.
bool may_have_count(const Series& series, Hypothesis hypothesis) {
  if (hypothesis == Hypothesis::per_item) return series.kind == Kind::duration && series.unit;
  // Require a unit on the number and a full value. Otherwise it may be a time under a misread
  // heading.
  if (hypothesis == Hypothesis::upside_down)
    return series.kind == Kind::rate && series.unit && series.column.empty() &&
           series.numbers.back().seen != nullptr;
  if (series.kind != Kind::unknown) return series.kind == Kind::rate;
  return Target({&series, series.size() - 1}).imprecision() < limits::double_error;
}

void tie_with_counts(std::span<const Series* const> in_turn, Hypothesis hypothesis, Search& search,
                     Columns& columns) {
  const std::vector<const Tie*> printed = printed_times(search.ties);
  for (const Series* series : in_turn) {
    if (!may_have_count(*series, hypothesis)) continue;
    columns.tie(*series, hypothesis);
    tie_one_by_one(search, *series, hypothesis, printed);
  }
}

}  // namespace

void prove_ties(const std::deque<Discovery>& processes, const std::deque<Series>& output,
                std::span<const trace::SeenValue> values, Proofs& proofs) {
  if (output.empty() && values.empty()) return;
  Ties& ties = proofs.ties;
  const Pool pool(processes, likely_timers(processes, output, ties), output);
  Search search{pool, output, values, ties};
  Columns columns(search);

  // Results are mostly printed last, so search from the end in case the comparisons run out.
  std::vector<const Series*> in_turn;
  for (const Series& series : output | std::views::reverse) {
    if (series.kind != Kind::other) in_turn.push_back(&series);
  }
  search.unlabelled =
      static_cast<double>(std::ranges::stable_partition(in_turn, &Series::reads_as_claim).size());
  const auto look_up_each = [&](const Series& series, Hypothesis hypothesis) {
    search.for_each_untied(series, [&](Place place) {
      return look_up(pool, Target(place), hypothesis, search.limit_for(place));
    });
  };

  for (const Series* series : in_turn) {
    if (series->kind == Kind::rate) continue;
    columns.tie(*series, Hypothesis::as_printed);
    look_up_each(*series, Hypothesis::as_printed);
    search.for_each_untied(*series, [&](Place place) {
      return look_up_last_run(pool, Target(place), search.limit_for(place));
    });
  }
  tie_failed_reads(search);
  tie_sums(search);
  for (const Series* series : in_turn) {
    // One statement prints all of a series, so do not look for mistakes if some of it is already
    // tied.
    if (series->kind != Kind::duration || !series->unit || !series->reads_as_claim ||
        ties.has_any(*series))
      continue;
    columns.tie(*series, Hypothesis::miscounted);
    tie_one_by_one(search, *series, Hypothesis::miscounted, {});
    columns.tie(*series, Hypothesis::other_unit);
    look_up_each(*series, Hypothesis::other_unit);
  }
  // One formula for all the rows of a column is better evidence than a division for each.
  for (const Series* series : in_turn) {
    if (series->kind == Kind::rate && series->size() > 2) columns.tie(*series, Hypothesis::rate);
  }
  Divisions divisions(search);
  for (const Series* series : in_turn) divisions.tie(*series);
  tie_with_counts(in_turn, Hypothesis::per_item, search, columns);
  tie_with_counts(in_turn, Hypothesis::rate, search, columns);
  // If a true rate is printed too, a number that looks inverted is just its time, under the same
  // label.
  const auto is_rate = [](const Ties::Entry& entry) { return entry.tie.is_rate; };
  if (std::ranges::none_of(ties.entries(), is_rate))
    tie_with_counts(in_turn, Hypothesis::upside_down, search, columns);
  tie_harness_results(search, processes);
  tie_times_cut_to_zero(search);
  tie_ratios(search);

  const double zero_ms = longest_untied_zero(search);
  for (const Candidate* timer : pool.likely()) {
    const trace::SeenValue* const division = divisions.use_of(*timer);
    if (division != nullptr || timer->samples.back().milliseconds < zero_ms)
      proofs.used[timer] = division;
  }
  proofs.is_cut_short = search.comparisons_left < 0;
}

}  // namespace gputrace
