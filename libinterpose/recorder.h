// The only way to a thread's writer. Holding a Recorder marks the thread as inside gputrace, so
// calls made by the driver, by a signal handler or by gputrace itself pass straight through.
#pragma once

#include <cerrno>
#include <utility>

#include "libinterpose/clocks/clock_log.h"
#include "libinterpose/poll_filter.h"
#include "libinterpose/stack/stack_cache.h"
#include "libinterpose/verify/script_cursor.h"
#include "trace/writer.h"

namespace gputrace::interpose {

struct ThreadState {
  trace::Writer writer;
  StackCache stacks;
  PollFilter polls;
  ClockLog clocks;
  verify::ScriptCursor cursor;
  /// The context that the trace shows as this thread's.
  trace::Handle context = 0;
};

class Recorder {
 public:
  Recorder();
  /// Restores errno.
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// False when the thread is already inside gputrace, or nothing can be recorded.
  explicit operator bool() const { return state_ != nullptr; }
  /// False outside the part of the run that the user has asked for.
  [[nodiscard]] bool is_in_window() const { return is_in_window_; }
  ThreadState* operator->() const { return state_; }

  /// Runs the real function so that it, and then the program, see errno as without gputrace.
  template <class Function>
  auto forward(const Function& function) {
    errno = program_errno_;
    const auto result = function();
    program_errno_ = errno;
    return result;
  }

  /// Records the stack from `caller` outwards.
  [[nodiscard]] trace::Id stack(const CallSite& caller) const {
    return is_in_window_ ? state_->stacks.capture(caller, Purpose::gpu_call, state_->writer).id : 0;
  }

  /// The same for a launch. `form` stands for its kernel and its size.
  [[nodiscard]] trace::Id launch_stack(const CallSite& caller, std::uint64_t form) const {
    return is_in_window_ ? state_->stacks.capture_launch(caller, form, state_->writer) : 0;
  }

  /// Appends a call, unless it is outside the window or is a poll that tells nothing new.
  void write(const trace::Call& call) const;
  /// Notes that gputrace itself has held the thread up.
  void write_stall(trace::Nanos begin, trace::Nanos end) const;

  /// Changes after each call, by any thread, that can change what a poll or a clock read means.
  static std::uint64_t epoch() {
    const std::uint64_t value = epoch_word.load(std::memory_order_relaxed);
    return (value & was_read) != 0 ? value : epoch_word.fetch_or(was_read) | was_read;
  }
  static bool is_inside() { return inside; }
  static void ignore_this_thread() { inside = true; }

  /// Runs a callback of the program's, whose calls count even if a hooked function has made it.
  template <class Function>
  static void call_back(const Function& function) {
    const bool was_inside = std::exchange(inside, false);
    function();
    inside = was_inside;
  }

  /// For the child of a fork, whose mappings still show the parent's file.
  static void forget_all_threads();

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool inside = false;

  /// The epoch advances only if it has been read, so that a loop of launches makes no atomic write.
  static constexpr std::uint64_t was_read = 1;
  static inline std::atomic<std::uint64_t> epoch_word = 0;

  ThreadState* state_ = nullptr;
  int program_errno_ = errno;
  bool was_inside_ = inside;
  bool is_in_window_ = false;
};

/// Writes a notice unless `noted` is set, and sets it.
void note_once(std::atomic<bool>& noted, trace::NoticeKind kind, std::int64_t value = 0);

}  // namespace gputrace::interpose
