// Fits all the numbers of a series at once, which is evidence even when each has few digits.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "launcher/ties/search.h"

namespace gputrace {

class Columns {
 public:
  explicit Columns(Search& search) : search_(search) {}

  /// Ties all rows, or none, by applying one recipe to successive blocks of a timer's runs. A
  /// column that needs a count is first tried against the columns of times that are already tied.
  void tie(const Series& series, Hypothesis hypothesis);

 private:
  /// One way to share a timer's runs among the rows, and to summarize each row's.
  struct Plan {
    std::function<Block(std::uint32_t)> block_at;
    Recipe recipe;
    Summary last_row;
  };
  using Plans = std::array<std::vector<Plan>, family_count>;

  const Plans& plans_for(std::uint32_t rows);

  Search& search_;
  std::map<std::uint32_t, Plans> plans_;
};

}  // namespace gputrace
