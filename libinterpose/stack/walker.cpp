#include "libinterpose/stack/walker.h"

#include <algorithm>

namespace gputrace::interpose {
namespace {

using machine::without_signature;

std::uintptr_t address_of(const std::uintptr_t* word) {
  return reinterpret_cast<std::uintptr_t>(word);
}

/// Looks among the saved registers, which lie just under `top`. Returns the distance from the
/// frame's base, or zero.
std::uint32_t find_saved(std::uintptr_t value, const NativeFrame& frame,
                         const std::uintptr_t* top) {
  constexpr int most_saved_registers = 16;
  for (const std::uintptr_t* word = top - 1;
       word > frame.base && word >= top - most_saved_registers; --word) {
    if (*word == value) return static_cast<std::uint32_t>(word - frame.base);
  }
  return 0;
}

/// The same for a return address that may be anywhere in the frame. An earlier call may have left a
/// copy there, so it must be the only one.
std::uint32_t find_return_address(const NativeFrame& frame, const NativeFrame& caller) {
  constexpr std::ptrdiff_t largest_searched = 4096;
  if (caller.base - frame.base > largest_searched) return 0;
  const std::span words(frame.base + 1, caller.base + 1);
  if (std::ranges::count(words, caller.address, without_signature) != 1) return 0;
  return static_cast<std::uint32_t>(&*std::ranges::find(words, caller.address, without_signature) -
                                    frame.base);
}

/// How many frames a walk takes in all, once it has seen the one at `position`.
std::size_t end_after(std::size_t position, const link_map* module, Walker::Limit limit,
                      std::size_t end) {
  return module == limit.module && module != nullptr ? std::min(end, position + limit.frames) : end;
}

}  // namespace

std::span<Walker::Frame> Walker::walk(const CallSite& caller, Limit limit) {
  CallSite site = caller;
  std::uint32_t* hint = &first_place_;
  for (std::size_t count = 0, end = frames_.size();;) {
    Step* const step = find(site, *hint).step;
    if (step == nullptr) return learn(caller, limit);
    frames_[count] = {site.address, step->function, step->module};
    end = end_after(count, step->module, limit, end);
    if (++count == end || step->to_return_address == 0) return std::span(frames_).first(count);
    site = take(*step, site);
    hint = &step->callers_place;
  }
}

[[gnu::always_inline]] inline CallSite Walker::take(const Step& step, const CallSite& from) {
  return {without_signature(from.base[step.to_return_address]), from.base + step.to_caller,
          step.to_saved_frame_pointer != 0 ? from.base[step.to_saved_frame_pointer]
                                           : from.frame_pointer};
}

/// One return address may have several frame sizes. Each further size is keyed by the offset that
/// did not match the previous step.
[[gnu::always_inline]] inline Walker::Found Walker::find(const CallSite& site,
                                                         std::uint32_t& hint) const {
  const auto [address, base, frame_pointer] = site;
  std::uint64_t key = mix(0, address);
  for (Step* step = steps_.find(key, hint);; step = steps_.find(key)) {
    if (step == nullptr) return {key, nullptr};
    if (step->to_frame_pointer != 0 && frame_pointer != address_of(base + step->to_frame_pointer)) {
      key = mix(key, frame_pointer - address_of(base));
    } else if (step->to_saved_stack_pointer != 0 &&
               base[step->to_saved_stack_pointer] != address_of(base + step->to_caller + 1)) {
      key = mix(key, base[step->to_saved_stack_pointer] - address_of(base));
    } else {
      return {key, step};
    }
  }
}

std::optional<Walker::Step> Walker::step_between(const NativeFrame& frame,
                                                 const NativeFrame& caller) {
  // Anything further is another stack, which may be gone the next time.
  constexpr std::ptrdiff_t largest_frame = 1 << 24;
  if (caller.base - frame.base > largest_frame) return Step{};
  const auto size = static_cast<std::uint32_t>(caller.base - frame.base);
  Step step{.to_caller = size, .to_return_address = size};
  // A frame pointer points just under the return address, or under a copy in an aligned frame.
  const auto* const record = reinterpret_cast<const std::uintptr_t*>(frame.frame_pointer);
  const std::uintptr_t* const highest =
      caller.base + (machine::call_pushes_return_address ? -1 : 1);
  if (frame.frame_pointer % sizeof *record == 0 && record > frame.base && record <= highest &&
      record[0] == caller.frame_pointer && without_signature(record[1]) == caller.address) {
    step.to_frame_pointer = static_cast<std::uint32_t>(record - frame.base);
    step.to_saved_frame_pointer = step.to_frame_pointer;
    if (!machine::call_pushes_return_address) {
      step.to_return_address = step.to_frame_pointer + 1;
    } else if (record + 1 != caller.base) {
      step.to_saved_stack_pointer = find_saved(address_of(caller.base + 1), frame, record);
    }
    return step;
  }
  if (!machine::call_pushes_return_address)
    step.to_return_address = find_return_address(frame, caller);
  if (step.to_return_address == 0) return std::nullopt;
  step.to_saved_frame_pointer =
      find_saved(caller.frame_pointer, frame, frame.base + step.to_return_address);
  return step;
}

std::span<Walker::Frame> Walker::learn(const CallSite& caller, Limit limit) {
  const std::span<const NativeFrame> unwound = unwind(caller, unwound_);
  std::size_t end = std::min(unwound.size(), frames_.size());
  for (std::size_t i = 0; i < end; ++i) {
    const NativeFrame& frame = unwound[i];
    frames_[i] = {frame.address, frame.function, module_at(frame.address)};
    end = end_after(i, frames_[i].module, limit, end);
    const bool is_last = i + 1 == unwound.size();
    std::optional<Step> step = is_last ? Step{} : step_between(frame, unwound[i + 1]);
    if (!step) continue;
    step->function = frame.function;
    step->module = frames_[i].module;

    // Another register may hold the same value as the frame pointer by chance, so a step that is
    // right is kept.
    const auto [key, known] = find(frame, first_place_);
    const bool is_right = known != nullptr && !is_last && known->to_caller == step->to_caller &&
                          known->to_return_address == step->to_return_address &&
                          known->function == step->function && known->module == step->module &&
                          take(*known, frame).frame_pointer == unwound[i + 1].frame_pointer;
    if (!is_right) steps_.insert(key, *step);
  }
  return std::span(frames_).first(end);
}

}  // namespace gputrace::interpose
