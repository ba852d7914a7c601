#include "launcher/symbols/stack.h"

#include <algorithm>
#include <ranges>

#include "launcher/symbols/user_code.h"
#include "trace/plan.h"

namespace gputrace {

Stack::Stack(Frames frames) {
  for (const StackFrame& frame : frames) frames_.push_back(all_frames().number_of(frame));
}

Frames Stack::frames() const {
  if (frames_.empty()) {
    std::vector<Location> locations = resolver_();
    classify_frames(locations, user_code_);
    if (locations.empty()) locations.emplace_back();
    frames_.reserve(locations.size());
    auto depth = static_cast<std::uint32_t>(locations.size());
    for (const Location& location : locations)
      frames_.push_back(all_frames().number_of({location, --depth}));
  }
  return {FrameIterator(frames_.data()), FrameIterator(frames_.data() + frames_.size())};
}

Frames Stack::frames_from(const StackFrame& frame) const {
  const FrameIterator end = frames().end();
  return {std::ranges::prev(end, frame.depth + 1), end};
}

Frames Stack::frames_under(const StackFrame& frame) const {
  return {frames().begin(), frames_from(frame).begin()};
}

void Stack::set_user_code(std::span<const std::string> globs) const {
  user_code_ = globs;
  if (resolver_) frames_.clear();
}

const StackFrame& Stack::site() const {
  const Frames all = frames();
  auto found = std::ranges::find_if(all, &Location::is_user_code);
  if (found == all.end()) found = std::ranges::find(all, false, &Location::is_cuda_runtime);
  return found != all.end() ? *found : all.front();
}

std::uint64_t Stack::key() const {
  if (key_ != 0) return key_;
  std::string lines;
  const auto add = [&](const auto&... parts) {
    (lines.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
  };
  for (const Location& frame : frames()) {
    if (frame.line > 0) {
      add(frame.line, frame.file, frame.function);
    } else {
      add(frame.line, frame.address, frame.module);
    }
  }
  return key_ = std::hash<std::string>()(lines);
}

const Stack* Stacks::at(std::uint32_t id) const {
  static const Stack unknown([] { return std::vector<Location>(); });
  const auto found = by_id.find(id);
  return found != by_id.end() ? found->second : &unknown;
}

std::pair<const StackFrame*, const StackFrame*> deepest_shared_frames(const Stack& start,
                                                                      const Stack& stop) {
  std::pair<const StackFrame*, const StackFrame*> shared;
  const auto starts = std::views::reverse(start.frames());
  const auto stops = std::views::reverse(stop.frames());
  for (auto first = starts.begin(), second = stops.begin();
       first != starts.end() && second != stops.end() && first->in_same_function(*second);
       ++first, ++second) {
    shared = {&*first, &*second};
    if (!first->is_same_line(*second)) break;
  }
  return shared;
}

SitePair where_they_part(const Stack& start, const Stack& stop) {
  const auto [first, second] = deepest_shared_frames(start, stop);
  if (first == nullptr) return {&start.site(), &stop.site(), false};
  const auto user = std::ranges::find_if(start.frames_from(*first), &Location::is_user_code);
  if (user == start.frames().end()) return {&start.site(), &stop.site(), false};
  const bool starts_inside = &*user != first && start.site().depth > first->depth;
  const bool stops_inside = &*user != first && stop.site().depth > second->depth;
  if (starts_inside && stops_inside && !start.site().is_same_line(stop.site()))
    return {&start.site(), &stop.site(), true};
  // A tail call leaves a callback's last call without its frame.
  if (starts_inside && !stops_inside && !start.site().is_python)
    return {&start.site(), &start.site(), true};
  return {&*user, &stop.frames_from(*user).front(), true};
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
