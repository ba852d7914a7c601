#include "launcher/verdicts/running_means.h"

#include <algorithm>
#include <deque>
#include <map>

#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

const Formula& runs_behind(const Claim& claim) { return claim.tie->summary.formula; }

bool are_alike(const Grounds& a, const Grounds& b) {
  return std::tie(a.severity, a.rule, a.doubt) == std::tie(b.severity, b.rule, b.doubt);
}

}  // namespace

std::vector<RunningMean> find_running_means(std::span<const Claim> claims) {
  std::map<const Series*, RunningMean> by_series;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const Claim& claim = claims[i];
    if (claim.tie == nullptr || claim.is_tied_by_replay() || claim.tie->summary.terms ||
        claim.series->size() <= limits::exact_rows)
      continue;
    std::vector<std::size_t>& rows = by_series[claim.series].rows;
    const Formula& runs = runs_behind(claim);
    const Formula& before = runs_behind(claims[rows.empty() ? i : rows.back()]);
    if (runs.candidate == before.candidate && runs.first == before.first &&
        (rows.empty() || runs.last > before.last) && runs.statistic <= Statistic::sum)
      rows.push_back(i);
  }
  std::vector<RunningMean> found;
  for (auto& [series, mean] : by_series) {
    if (mean.rows.size() > limits::exact_rows) found.push_back(std::move(mean));
  }
  std::ranges::sort(found, {}, [](const RunningMean& mean) { return mean.rows.front(); });
  return found;
}

bool judge_running_mean(const RunningMean& mean, std::span<const Claim> claims,
                        const std::function<Outcome(std::size_t)>& judge_row,
                        const std::function<Grounds(const Claim&, const Formula&)>& judge_runs,
                        std::span<Outcome> outcomes) {
  const std::vector<std::size_t>& rows = mean.rows;
  // For each row, how often the verdict on the newly added runs has changed so far.
  std::vector<std::size_t> changes(rows.size());
  Grounds last_added;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    Formula added = runs_behind(claims[rows[i]]);
    added.first = runs_behind(claims[rows[i - 1]]).last;
    Grounds grounds = judge_runs(claims[rows[i]], added);
    changes[i] = changes[i - 1] + (i > 1 && !are_alike(grounds, last_added) ? 1 : 0);
    last_added = std::move(grounds);
  }

  std::int64_t runs_left = limits::runs_of_running_means;
  const auto judge = [&](std::size_t row) {
    runs_left -= runs_behind(claims[rows[row]]).size();
    outcomes[rows[row]] = judge_row(rows[row]);
  };
  judge(0);
  judge(rows.size() - 1);
  bool is_whole = true;
  for (std::deque<std::pair<std::size_t, std::size_t>> open{{0, rows.size() - 1}}; !open.empty();
       open.pop_front()) {
    const auto [first, last] = open.front();
    if (last - first < 2) continue;
    const Outcome& end = outcomes[rows[last]];
    const bool follows =
        changes[first + 1] == changes[last] && are_alike(outcomes[rows[first]], end);
    if (!follows && runs_left > 0) {
      // Split where the added runs' verdict changes, or else in the middle.
      const auto* const change = std::lower_bound(&changes[first + 1], &changes[last],
                                                  (changes[first + 1] + changes[last] + 1) / 2);
      const std::size_t middle = changes[first + 1] == changes[last]
                                     ? (first + last) / 2
                                     : static_cast<std::size_t>(change - changes.data()) - 1;
      judge(middle);
      open.insert(open.end(), {{first, middle}, {middle, last}});
      continue;
    }
    is_whole = is_whole && follows;
    const Grounds unjudged{.doubt =
                               "its runs differ too often to judge each row of a running mean"};
    for (std::size_t row = first + 1; row < last; ++row)
      outcomes[rows[row]] = {follows ? Grounds(end) : unjudged, end.timer, end.is_proved};
  }
  return is_whole;
}

}  // namespace gputrace
