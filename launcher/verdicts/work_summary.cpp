#include "launcher/verdicts/work_summary.h"

#include <map>

namespace gputrace {

void add_work_summaries(std::span<const Timeline* const> timelines, Report& report) {
  std::map<std::pair<bool, std::string>, std::vector<Nanos>> by_name;
  for (const Timeline* timeline : timelines) {
    std::unordered_map<trace::Id, std::vector<Nanos>*> by_id;
    for (const Activity& activity : timeline->activities) {
      std::vector<Nanos>*& lengths = by_id[activity.name];
      if (lengths == nullptr)
        lengths = &by_name[{activity.kind == trace::ActivityKind::kernel,
                            timeline->activity_names.at(activity.name)}];
      lengths->push_back(activity.end - activity.start);
    }
  }
  for (auto& [key, lengths] : by_name)
    (key.first ? report.kernels : report.copies).push_back({key.second, std::move(lengths)});
}

}  // namespace gputrace
