// The fast walk of the calling thread's native stack.
//
// Unwinding costs microseconds, so it is done only when a return address is new. It leaves a step
// for each frame, which says where the next return address is stored. A known frame then costs a
// load and a look-up, whatever path leads to it.
//
// A frame that uses alloca, or aligns itself, differs in size from call to call. Its frame pointer
// tells its size, so a step over a frame that has one is taken only if that is where it was before.
// Otherwise the step could lead off the end of a small stack.
#pragma once

#include <array>
#include <optional>

#include "libinterpose/loader/modules.h"
#include "libinterpose/stack/key_table.h"
#include "libinterpose/stack/unwind.h"

namespace gputrace::interpose {

inline constexpr std::size_t deepest_stack = 128;

class Walker {
 public:
  struct Frame {
    std::uintptr_t address;
    std::uintptr_t function;
    /// Null for code that no file holds.
    const link_map* module;
  };
  /// The walk ends `frames` frames into this module, if it comes to it.
  struct Limit {
    const link_map* module = nullptr;
    std::size_t frames = 0;
  };

  /// The frames, innermost first, from `caller` on. They are valid until the next walk.
  std::span<Frame> walk(const CallSite& caller, Limit limit);

 private:
  /// Distances are in words from the frame's own base, and zero stands for none.
  struct Step {
    std::uintptr_t function;
    const link_map* module;
    std::uint32_t to_caller;
    std::uint32_t to_return_address;
    std::uint32_t to_frame_pointer;
    /// A frame that aligns itself also keeps its caller's stack pointer.
    std::uint32_t to_saved_stack_pointer;
    std::uint32_t to_saved_frame_pointer;
    /// Where the step of its latest caller is in the table.
    std::uint32_t callers_place;
  };
  struct Found {
    std::uint64_t key;
    Step* step;
  };

  /// Nothing if it cannot be told where the return address is.
  static std::optional<Step> step_between(const NativeFrame& frame, const NativeFrame& caller);
  static CallSite take(const Step& step, const CallSite& from);
  [[nodiscard]] Found find(const CallSite& site, std::uint32_t& hint) const;
  std::span<Frame> learn(const CallSite& caller, Limit limit);

  KeyTable<Step> steps_;
  std::uint32_t first_place_ = 0;
  // Scratch space is kept here because the program's stack may be small.
  std::array<NativeFrame, deepest_stack + 1> unwound_{};
  std::array<Frame, deepest_stack> frames_{};
};

}  // namespace gputrace::interpose
