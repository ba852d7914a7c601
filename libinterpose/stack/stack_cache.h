// Turns the calling thread's stack into an id, writing each distinct stack once.
//
// Unwinding costs microseconds, so it is done once per stack. It leaves a chain of steps, each
// keyed by the stack pointer and the return addresses so far, and each saying where the next
// return address is stored. A known stack then costs a load and a look-up per frame.
#pragma once

#include "libinterpose/stack/key_table.h"
#include "libinterpose/stack/unwind.h"
#include "trace/writer.h"

namespace gputrace::interpose {

class StackCache {
 public:
  trace::Id capture(const std::uintptr_t* return_slot, trace::Writer& writer);

 private:
  struct Step {
    /// Words to the next return address, or zero at the end of the stack.
    std::uint32_t distance;
    trace::Id stack;
  };
  static constexpr std::size_t deepest = 128;

  trace::Id learn(const std::uintptr_t* return_slot, trace::Writer& writer);
  trace::Id module_id(const link_map& module, trace::Writer& writer);

  KeyTable<Step> steps_;
  KeyTable<trace::Id> modules_;
  // Scratch space is kept here because the program's stack may be small.
  std::array<NativeFrame, deepest> unwound_{};
  std::array<trace::Frame, deepest> frames_{};
  std::array<char, PATH_MAX> path_{};
};

}  // namespace gputrace::interpose
