#include "launcher/symbols/stack.h"

#include <algorithm>

#include "launcher/symbols/user_code.h"

namespace gputrace {

const std::vector<Location>& Stack::frames() const {
  if (!frames_.empty()) return frames_;
  frames_ = resolver_();
  classify_frames(frames_);
  if (frames_.empty()) frames_.emplace_back();
  return frames_;
}

const Location& Stack::site() const {
  const auto& all = frames();
  auto found = std::ranges::find_if(all, &Location::is_user_code);
  if (found == all.end()) found = std::ranges::find(all, false, &Location::is_cuda_runtime);
  return found != all.end() ? *found : all.front();
}

const std::string& Stack::key() const {
  if (!key_.empty()) return key_;
  for (const Location& frame : frames()) (key_ += frame.key()) += '\n';
  return key_;
}

const Stack* Stacks::at(std::uint32_t id) const {
  static const Stack unknown([] { return std::vector<Location>(); });
  const auto found = by_id.find(id);
  return found != by_id.end() ? found->second : &unknown;
}

SitePair where_they_part(const Stack& start, const Stack& stop) {
  SitePair sites{&start.site(), &stop.site(), false};
  auto first = start.frames().rbegin();
  auto second = stop.frames().rbegin();
  for (; first != start.frames().rend() && second != stop.frames().rend() &&
         first->in_same_function(*second);
       ++first, ++second) {
    if (first->is_user_code && second->is_user_code) sites = {&*first, &*second, true};
    if (first->key() != second->key()) break;
  }
  return sites;
}

}  // namespace gputrace
