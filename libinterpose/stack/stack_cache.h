// Turns the calling thread's stack into an id, writing each distinct stack once.
//
// Unwinding costs microseconds, so it is done once per stack. It leaves a chain of steps, each
// keyed by the stack pointer and the return addresses so far, and each saying where the next
// return address is stored. A known stack then costs a load and a look-up per frame.
//
// A frame that uses alloca, or aligns itself, differs in size from call to call. Its frame pointer
// tells its size, so a step over a frame that has one is taken only if that is where it was before.
// Otherwise the step could lead off the end of a small stack.
#pragma once

#include "libinterpose/stack/key_table.h"
#include "libinterpose/stack/python.h"
#include "libinterpose/stack/unwind.h"
#include "trace/plan.h"
#include "trace/writer.h"

namespace gputrace::interpose {

enum class Purpose : std::uint8_t {
  gpu_call,
  /// A read that Python code makes through other modules than `time`, as `datetime` and `os` do.
  indirect_read,
  /// A read of any other. The interpreter makes those for every lock, sleep and GIL wait.
  clock_read,
};

struct CapturedStack {
  /// Zero for a clock read that cannot be a timer's.
  trace::Id id = 0;
  bool enters_python = false;
  /// The interpreter read the clock, but not through the `time` module.
  bool is_incidental = false;
  bool caller_keeps_own_time = false;
};

class StackCache {
 public:
  CapturedStack capture(const std::uintptr_t* return_slot, Purpose purpose, trace::Writer& writer);

  /// Takes an id that capture() gave. It is known only while `verify` has a plan.
  [[nodiscard]] std::uint64_t fingerprint_of(trace::Id stack) const;

  /// Writes each distinct text once.
  trace::Id text_id(std::string_view text, trace::Writer& writer);

 private:
  struct Step {
    /// Words to the next return address, or zero at the end of the stack.
    std::uint32_t distance;
    /// Words back to where the frame pointer is saved, or zero, and on to where it must point.
    std::uint32_t to_saved_pointer;
    std::uint32_t to_pointer_target;
    CapturedStack stack;
  };
  static constexpr std::size_t deepest = 128;

  static Step step_between(const NativeFrame& frame, const NativeFrame& caller);
  CapturedStack native_stack(const std::uintptr_t* return_slot, Purpose purpose,
                             trace::Writer& writer);
  CapturedStack learn(const std::uintptr_t* return_slot, Purpose purpose, trace::Writer& writer);
  trace::Id write(std::span<const NativeFrame> frames, trace::Writer& writer);
  trace::Id with_python_frames(trace::Id native, trace::Writer& writer);
  trace::Id module_id(const link_map& module, trace::Writer& writer);

  KeyTable<Step> steps_;
  /// Modules, texts and Python stacks.
  KeyTable<trace::Id> ids_;
  KeyTable<trace::Fingerprint> fingerprints_;
  // Scratch space is kept here because the program's stack may be small.
  std::array<NativeFrame, deepest> unwound_{};
  std::array<trace::Frame, deepest> frames_{};
  std::array<python::Frame, deepest> walked_{};
  std::array<trace::PythonFrame, deepest> python_frames_{};
  std::array<char, PATH_MAX> path_{};
};

}  // namespace gputrace::interpose
