// Turns the calling thread's stack into an id, writing each distinct stack once.
#pragma once

#include "libinterpose/stack/key_table.h"
#include "libinterpose/stack/python.h"
#include "libinterpose/stack/walker.h"
#include "trace/plan.h"
#include "trace/writer.h"

namespace gputrace::interpose {

enum class Purpose : std::uint8_t {
  gpu_call,
  /// A read that Python code makes through other modules than `time`, as `datetime` and `os` do.
  indirect_read,
  /// Any other clock read. The interpreter makes such reads for every lock, sleep and GIL wait.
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
  CapturedStack capture(const CallSite& caller, Purpose purpose, trace::Writer& writer);

  /// Once one Python line has launched the same `form` many times, the native frames under that
  /// line are mostly not walked again.
  trace::Id capture_launch(const CallSite& caller, std::uint64_t form, trace::Writer& writer);

  /// Takes an id that capture() gave. It is known only while `verify` has a plan.
  [[nodiscard]] std::uint64_t fingerprint_of(trace::Id stack) const;

  /// Writes each distinct text once.
  trace::Id text_id(std::string_view text, trace::Writer& writer);

 private:
  CapturedStack native_stack(const CallSite& caller, Purpose purpose, trace::Writer& writer);
  trace::Id native_id(std::span<const Walker::Frame> frames, trace::Writer& writer);
  trace::Id python_id(trace::Id native, std::span<const python::Frame> frames,
                      trace::Writer& writer);
  trace::Id with_python_frames(trace::Id native, trace::Writer& writer);
  trace::Id module_id(const link_map& module, trace::Writer& writer);

  /// The stack of the launches with one form, one depth and the same Python frames.
  struct CachedLaunchStack {
    /// Zero if they have had different ones.
    trace::Id stack;
    std::uint32_t launches;
  };

  Walker walker_;
  LoopTable<CachedLaunchStack> launch_stacks_;
  /// For python::quick_key.
  std::array<const std::byte*, deepest_stack> last_frames_{};
  std::uint64_t launches_ = 0;
  /// By the frames that were walked.
  KeyTable<CapturedStack> captured_;
  /// Modules, texts and the stacks that were written.
  KeyTable<trace::Id> ids_;
  KeyTable<trace::Fingerprint> fingerprints_;
  // Scratch space is kept here because the program's stack may be small.
  std::array<trace::Frame, deepest_stack> frames_{};
  std::array<python::Frame, deepest_stack> walked_{};
  std::array<trace::PythonFrame, deepest_stack> python_frames_{};
  std::array<char, PATH_MAX> path_{};
};

}  // namespace gputrace::interpose
