// Judges a mean or a sum that is printed anew after each run, in linear time.
//
// Judging each row by all its runs would take quadratic time. But while the runs that are added are
// all alike, all right or all wrong in one way, the rows can only move one way. So if two rows have
// the same verdict, the rows between them have it too.
#pragma once

#include <functional>
#include <span>

#include "launcher/verdicts/usages.h"

namespace gputrace {

struct RunningMean {
  /// Positions among the claims. Each has the runs of the one before, and more.
  std::vector<std::size_t> rows;
};

/// Those that are too long to judge row by row.
std::vector<RunningMean> find_running_means(std::span<const Claim> claims);

/// `judge_row` takes a position among the claims, and `judge_runs` judges some of a row's runs.
/// Returns false if so many runs differ that some rows had to stay unchecked.
bool judge_running_mean(const RunningMean& mean, std::span<const Claim> claims,
                        const std::function<Outcome(std::size_t)>& judge_row,
                        const std::function<Grounds(const Claim&, const Formula&)>& judge_runs,
                        std::span<Outcome> outcomes);

}  // namespace gputrace
