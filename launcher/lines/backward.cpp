#include "launcher/lines/backward.h"

#include <algorithm>
#include <regex>
#include <unordered_map>
#include <unordered_set>

#include "launcher/timeline/thread_ids.h"

namespace gputrace {

bool is_in_backward_pass(const Stack& stack) {
  return !stack.site().is_user_code() && !stack.frames().back().is_python &&
         std::ranges::any_of(stack.frames(), [](const Location& frame) {
           return frame.function->starts_with("torch::autograd::Engine::");
         });
}

BackwardPasses::BackwardPasses(const Timeline& timeline, const Sources& sources) {
  // A Python hook's stack does not show the autograd engine, so passes are recognized by thread.
  std::unordered_set<const Stack*> seen;
  for (const Work& work : timeline.work) {
    if (seen.insert(work.stack).second && is_in_backward_pass(*work.stack))
      threads_.insert(ThreadIds::tid_of(work.thread));
  }
  std::unordered_map<const Stack*, const Location*> callers;
  const Stack* last = nullptr;
  for (const Work& work : timeline.work) {
    if (!threads_.contains(ThreadIds::tid_of(work.thread))) {
      last = work.stack;
      continue;
    }
    const Location*& caller = callers[last];
    if (caller == nullptr) caller = find_caller(last, sources);
    if (passes_.empty() || passes_.back().second != caller)
      passes_.emplace_back(work.submitted, caller);
  }
}

const Location* BackwardPasses::caller_at(std::uint32_t thread, Nanos time) const {
  if (!threads_.contains(thread)) return nullptr;
  const auto next =
      std::ranges::upper_bound(passes_, time, {}, [](auto pass) { return pass.first; });
  return (next == passes_.begin() ? next : next - 1)->second;
}

/// `last` is the stack of the last work before the pass. `loss.backward()` itself launches a kernel
/// to make the first gradient. If it is passed a gradient it launches none, so the call is searched
/// for in the source.
const Location* BackwardPasses::find_caller(const Stack* last, const Sources& sources) {
  static const Location unknown{.function = "a backward pass"};
  if (last == nullptr) return &unknown;
  if (std::ranges::any_of(last->frames(), [](const Location& frame) {
        return frame.file->ends_with("/torch/autograd/__init__.py");
      }))
    return &last->site();

  constexpr int most_lines_ahead = 30;
  static const std::regex call(R"(^[^#]*\b(backward|autograd\.grad)\()");
  for (const Location& frame : last->frames()) {
    if (!frame.is_user_code()) continue;
    const std::map<int, std::string>& lines = sources.file(frame.file).lines;
    const auto end = lines.upper_bound(frame.line + most_lines_ahead);
    for (auto line = lines.lower_bound(frame.line); line != end; ++line) {
      if (line->second.find("def ") != std::string::npos) break;
      if (!std::regex_search(line->second, call)) continue;
      Location& caller = found_in_source_.emplace_back(frame);
      caller.line = line->first;
      return &caller;
    }
  }
  return &unknown;
}

}  // namespace gputrace
