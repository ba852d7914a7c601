#include "launcher/compare/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

#include "launcher/support/words.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

using Keys = std::array<std::string, 7>;

/// Keys that identify a timer after its program is edited, from the strictest to the loosest. A
/// printed size must always match. A launch size changes with the block size, so it is optional.
Keys keys_of(const TimerSummary& timer) {
  std::string label = timer.printed;
  std::erase_if(label, [](char c) { return std::string_view("0123456789.,+- ").find(c) != npos; });
  const std::string place =
      fmt::format("{}\n{}", trace::base_name(*timer.stop.file), *timer.stop.function);
  const std::string words = timer.name + timer.kernel + label;
  const std::string kind(name_of(timer.kind));
  const bool has_size = !timer.shape_is_launch_size && std::ranges::any_of(timer.shape, is_digit);
  const std::string size = has_size ? timer.shape : "";
  const std::string row = timer.shape_is_launch_size ? "" : timer.shape;
  return {kind + place + words + row + label_of(timer),
          kind + place + words + row,
          kind + place + words + timer.shape,
          words + size,
          row,
          kind + place + size,
          place + size};
}

}  // namespace

// Timers with one key are paired in order, if each run has equally many.
std::vector<const TimerSummary*> pair_timers(const Report& before, const Report& after) {
  std::vector<const TimerSummary*> partners(after.timers.size());
  std::set<const TimerSummary*> taken;
  for (std::size_t level = 0; level < std::tuple_size_v<Keys>; ++level) {
    std::map<std::string, std::pair<std::vector<const TimerSummary*>, std::vector<std::size_t>>>
        groups;
    for (const TimerSummary& timer : before.timers) {
      if (!taken.contains(&timer)) groups[keys_of(timer).at(level)].first.push_back(&timer);
    }
    for (std::size_t i = 0; i < partners.size(); ++i) {
      if (partners[i] == nullptr) groups[keys_of(after.timers[i]).at(level)].second.push_back(i);
    }
    groups.erase("");
    for (const auto& [key, group] : groups) {
      const auto& [olds, news] = group;
      for (std::size_t i = 0; olds.size() == news.size() && i < olds.size(); ++i)
        taken.insert(partners[news[i]] = olds[i]);
    }
  }
  return partners;
}

}  // namespace gputrace
