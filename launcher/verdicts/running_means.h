// Judges a mean or a sum that is printed again after each run, in linear time.
//
// Judging each row by all its runs would take quadratic time. But as long as the added runs are all
// right, or all wrong in the same way, the rows' error changes in one direction only. So if two
// rows have the same verdict, the rows between them have it too.
#pragma once

#include <functional>
#include <span>

#include "launcher/verdicts/usages.h"

namespace gputrace {

struct RunningMean {
  /// Indices of the rows' claims. Each row covers the previous row's runs, and more.
  std::vector<std::size_t> rows;
};

/// The running means that are too long to judge row by row.
std::vector<RunningMean> find_running_means(std::span<const Claim> claims);

/// `judge_row` takes a position among the claims, and `judge_runs` judges some of a row's runs.
/// Returns false if so many runs differ that some rows had to stay unchecked.
bool judge_running_mean(const RunningMean& mean, std::span<const Claim> claims,
                        const std::function<Outcome(std::size_t)>& judge_row,
                        const std::function<Grounds(const Claim&, const Formula&)>& judge_runs,
                        std::span<Outcome> outcomes);

}  // namespace gputrace
