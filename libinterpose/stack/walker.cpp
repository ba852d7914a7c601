#include "libinterpose/stack/walker.h"

#include <algorithm>

namespace gputrace::interpose {
namespace {

std::uintptr_t address_of(const std::uintptr_t* word) {
  return reinterpret_cast<std::uintptr_t>(word);
}

/// Looks among the saved registers, which lie just under `top`. Returns the distance from the
/// frame's slot, or zero.
std::uint32_t find_saved(std::uintptr_t value, const NativeFrame& frame,
                         const std::uintptr_t* top) {
  constexpr int most_saved_registers = 16;
  for (const std::uintptr_t* word = top - 1;
       word > frame.slot && word >= top - most_saved_registers; --word) {
    if (*word == value) return static_cast<std::uint32_t>(word - frame.slot);
  }
  return 0;
}

/// How many frames a walk takes in all, once it has seen the one at `position`.
std::size_t end_after(std::size_t position, const link_map* module, Walker::Limit limit,
                      std::size_t end) {
  return module == limit.module && module != nullptr ? std::min(end, position + limit.frames) : end;
}

}  // namespace

std::span<Walker::Frame> Walker::walk(const std::uintptr_t* return_slot, Limit limit) {
  const std::uintptr_t* slot = return_slot;
  std::uintptr_t rbp = slot[-1];
  std::uint32_t* hint = &first_place_;
  for (std::size_t count = 0, end = frames_.size();;) {
    Step* const step = find(slot, rbp, *hint).step;
    if (step == nullptr) return learn(return_slot, limit);
    frames_[count] = {*slot, step->function, step->module};
    end = end_after(count, step->module, limit, end);
    if (++count == end || step->to_caller == 0) return std::span(frames_).first(count);
    if (step->to_saved_rbp != 0) rbp = slot[step->to_saved_rbp];
    slot += step->to_caller;
    hint = &step->callers_place;
  }
}

/// Each further size of a frame has a key of its own, made from what did not match.
[[gnu::always_inline]] inline Walker::Found Walker::find(const std::uintptr_t* slot,
                                                         std::uintptr_t rbp,
                                                         std::uint32_t& hint) const {
  std::uint64_t key = mix(0, *slot);
  for (Step* step = steps_.find(key, hint);; step = steps_.find(key)) {
    if (step == nullptr) return {key, nullptr};
    if (step->to_frame_pointer != 0 && rbp != address_of(slot + step->to_frame_pointer)) {
      key = mix(key, rbp - address_of(slot));
    } else if (step->to_saved_rsp != 0 &&
               slot[step->to_saved_rsp] != address_of(slot + step->to_caller + 1)) {
      key = mix(key, slot[step->to_saved_rsp] - address_of(slot));
    } else {
      return {key, step};
    }
  }
}

Walker::Step Walker::step_between(const NativeFrame& frame, const NativeFrame& caller) {
  // Anything further is another stack, which may be gone the next time.
  constexpr std::ptrdiff_t largest_frame = 1 << 24;
  if (caller.slot - frame.slot > largest_frame) return {};
  Step step{.to_caller = static_cast<std::uint32_t>(caller.slot - frame.slot)};
  // A frame pointer points just under the return address, or under a copy in an aligned frame.
  const auto* const target = reinterpret_cast<const std::uintptr_t*>(frame.rbp);
  if (frame.rbp % sizeof frame.rbp == 0 && target > frame.slot && target < caller.slot &&
      target[0] == caller.rbp && target[1] == *caller.slot) {
    step.to_frame_pointer = static_cast<std::uint32_t>(target - frame.slot);
    step.to_saved_rbp = step.to_frame_pointer;
    if (target + 1 != caller.slot)
      step.to_saved_rsp = find_saved(address_of(caller.slot + 1), frame, target);
  } else {
    step.to_saved_rbp = find_saved(caller.rbp, frame, caller.slot);
  }
  return step;
}

std::span<Walker::Frame> Walker::learn(const std::uintptr_t* return_slot, Limit limit) {
  const std::span<const NativeFrame> unwound = unwind(return_slot, unwound_);
  std::size_t end = std::min(unwound.size(), frames_.size());
  for (std::size_t i = 0; i < end; ++i) {
    const NativeFrame& frame = unwound[i];
    const bool is_last = i + 1 == unwound.size();
    Step step = is_last ? Step{} : step_between(frame, unwound[i + 1]);
    step.function = frame.function;
    step.module = module_at(*frame.slot);
    frames_[i] = {*frame.slot, step.function, step.module};
    end = end_after(i, step.module, limit, end);

    // Another register may hold the same value as rbp by chance, so a step that is right is kept.
    const auto [key, known] = find(frame.slot, frame.rbp, first_place_);
    const bool is_right = known != nullptr && !is_last && known->to_caller == step.to_caller &&
                          known->function == step.function && known->module == step.module &&
                          (known->to_saved_rbp != 0 ? frame.slot[known->to_saved_rbp]
                                                    : frame.rbp) == unwound[i + 1].rbp;
    if (!is_right) steps_.insert(key, step);
  }
  return std::span(frames_).first(end);
}

}  // namespace gputrace::interpose
