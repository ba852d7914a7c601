// One place keeps creating events that are never released.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "launcher/rules/rule.h"
#include "launcher/rules/words.h"

namespace gputrace::event_leak {
namespace {

constexpr std::size_t fewest_lost = 8;

/// Libraries and interpreters pool their events, and release them when they choose.
bool is_the_users_own(const Leak& leak) {
  const Location& caller = *std::ranges::find_if(leak.stack->frames(), [&](const Location& frame) {
    return &frame == &leak.stack->site() ||
           (!frame.is_cuda_runtime() && frame.module != leak.stack->site().module);
  });
  return caller.is_user_code() && !std::ranges::any_of(leak.stack->frames(), &Location::is_python);
}

std::vector<Remark> remarks(const Facts& facts) {
  std::map<std::string, Leak> by_site;
  std::map<std::string, std::set<std::uint32_t>> processes;
  for (const Timeline* timeline : facts.timelines) {
    for (const Leak& leak : timeline->leaks) {
      if (!timeline->has_ended || !is_the_users_own(leak)) continue;
      processes[leak.stack->site().key()].insert(timeline->process);
      Leak& total = by_site[leak.stack->site().key()];
      total = {leak.stack, leak.api, total.unreleased + leak.unreleased,
               std::max(total.lost, leak.lost)};
    }
  }
  std::vector<Remark> found;
  for (const auto& [site, leak] : by_site) {
    if (leak.lost < fewest_lost) continue;
    found.push_back(
        {&leak.stack->site(),
         leak.unreleased,
         {"events are created and never released",
          "Each new event takes the place of the last, which keeps its memory until the program "
          "ends.",
          fmt::format("call {} on each event after its last use", words_for(leak).release_event)},
         processes[site]});
  }
  return found;
}

}  // namespace

extern const Rule rule{.name = "event-leak", .remarks = remarks};

}  // namespace gputrace::event_leak
