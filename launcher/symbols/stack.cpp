#include "launcher/symbols/stack.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "launcher/symbols/user_code.h"

#include "trace/plan.h"

namespace gputrace {

const std::vector<Location>& Stack::frames() const {
  if (!frames_.empty()) return frames_;
  frames_ = resolver_();
  classify_frames(frames_, user_code_);
  if (frames_.empty()) frames_.emplace_back();
  frames_.shrink_to_fit();
  return frames_;
}

void Stack::set_user_code(std::span<const std::string> globs) const {
  user_code_ = globs;
  if (resolver_) frames_.clear();
}

const Location& Stack::site() const {
  const auto& all = frames();
  auto found = std::ranges::find_if(all, &Location::is_user_code);
  if (found == all.end()) found = std::ranges::find(all, false, &Location::is_cuda_runtime);
  return found != all.end() ? *found : all.front();
}

std::uint32_t Stack::key() const {
  // Numbers each line under the key of its callers.
  static std::map<std::tuple<std::uint32_t, std::uint64_t, const void*, const void*>, std::uint32_t>
      keys;
  if (key_ != 0) return key_;
  for (const Location& frame : std::views::reverse(frames())) {
    const auto line = frame.line > 0
                          ? std::tuple(key_, static_cast<std::uint64_t>(frame.line),
                                       frame.file.id(), frame.function.id())
                          : std::tuple(key_, frame.address, Name().id(), frame.module.id());
    key_ = keys.try_emplace(line, keys.size() + 1).first->second;
  }
  return key_;
}

const Stack* Stacks::at(std::uint32_t id) const {
  static const Stack unknown([] { return std::vector<Location>(); });
  const auto found = by_id.find(id);
  return found != by_id.end() ? found->second : &unknown;
}

std::pair<const Location*, const Location*> deepest_shared_frames(const Stack& start,
                                                                  const Stack& stop) {
  std::pair<const Location*, const Location*> shared;
  auto first = start.frames().rbegin();
  auto second = stop.frames().rbegin();
  for (; first != start.frames().rend() && second != stop.frames().rend() &&
         first->in_same_function(*second);
       ++first, ++second) {
    shared = {&*first, &*second};
    if (!first->is_same_line(*second)) break;
  }
  return shared;
}

SitePair where_they_part(const Stack& start, const Stack& stop) {
  const auto [first, second] = deepest_shared_frames(start, stop);
  if (first == nullptr) return {&start.site(), &stop.site(), false};
  const Location* const end = start.frames().data() + start.frames().size();
  const Location* const user = std::find_if(first, end, std::mem_fn(&Location::is_user_code));
  if (user == end) return {&start.site(), &stop.site(), false};
  const bool starts_inside = user != first && &start.site() < first;
  const bool stops_inside = user != first && &stop.site() < second;
  if (starts_inside && stops_inside && !start.site().is_same_line(stop.site()))
    return {&start.site(), &stop.site(), true};
  // A tail call leaves a callback's last call without its frame.
  if (starts_inside && !stops_inside && !start.site().is_python)
    return {&start.site(), &start.site(), true};
  return {user, second + (user - first), true};
}

std::uint64_t fingerprint_of(const Stack& stack) {
  trace::Fingerprint fingerprint;
  for (const Location& frame : stack.frames()) {
    if (frame.is_python) {
      fingerprint.add_python(*frame.function, frame.line);
    } else if (!frame.module.empty()) {
      fingerprint.add_native(frame.address + 1);  // A frame has the address of the call itself.
    }
  }
  return fingerprint.value();
}

}  // namespace gputrace
