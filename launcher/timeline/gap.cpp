#include "launcher/timeline/gap.h"

#include <algorithm>
#include <array>

namespace gputrace {

void add_once(std::vector<Gap>& gaps, const Gap& gap) {
  if (std::ranges::count(gaps, gap) == 0) gaps.push_back(gap);
}

bool is_mild(const Gap& gap) {
  constexpr std::array mild{"no-cupti",        "cupti-error",       "cupti-in-use",
                            "records-dropped", "gpu-times-missing", "binary-changed",
                            output_limit,      result_file_gap,     place_dropped,
                            files_changed,     work_not_counted};
  return std::ranges::count(mild, gap.kind) > 0;
}

}  // namespace gputrace
