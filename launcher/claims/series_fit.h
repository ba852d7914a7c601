// Fits all the numbers of a series at once, which is evidence even when each has few digits.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "launcher/claims/pool.h"

namespace gputrace {

struct SeriesFit {
  double chance = std::numeric_limits<double>::infinity();
  /// One for each number.
  std::vector<Tie> ties;
};

/// Gives the summary for each position in a series.
using RowSummaries = std::function<std::optional<Summary>(std::uint32_t)>;

/// Nothing if some row does not fit.
std::optional<SeriesFit> fit_rows(const Series& series, Hypothesis hypothesis,
                                  const RowSummaries& summary_at);

/// Fits a series, in order, to one recipe over successive blocks of a candidate's samples.
class InOrder {
 public:
  explicit InOrder(const Pool& pool) : pool_(pool) {}

  /// The best fit within `limit`. Its chance allows for how rare its recipe and its blocks are.
  std::optional<SeriesFit> fit(const Series& series, const Candidate& candidate,
                               Hypothesis hypothesis, double limit);

 private:
  /// One way to share the samples among the rows, and to summarize each row's.
  struct Plan {
    std::function<Block(std::uint32_t)> block_at;
    Recipe recipe;
    Summary last_row;
  };

  const std::vector<Plan>& plans_for(const Candidate& candidate, std::uint32_t rows);

  const Pool& pool_;
  std::map<std::pair<const Candidate*, std::uint32_t>, std::vector<Plan>> plans_;
};

}  // namespace gputrace
