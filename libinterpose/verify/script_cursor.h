// Finds a thread's position in the script of a replayed run.
//
// A program mostly reads its timers in the recorded order, but may adapt to their values. If it
// leaves a loop early, the cursor skips ahead. If it loops longer, the extra reads get no entry.
#pragma once

#include <array>
#include <cstdint>

#include "trace/script.h"

namespace gputrace::interpose::verify {

/// Empty unless the run is replayed.
inline constinit trace::ScriptView script;

class ScriptCursor {
 public:
  void count_submission() { ++submissions_; }

  /// The entry for a read at this place, or null. It is not used up until take() is called.
  [[nodiscard]] trace::ScriptedRead* find(std::uint64_t place);
  /// Returns the ratio of the work submitted since the last entry to that in the traced run, or 1
  /// if no timer has been changed yet or the two cannot be compared.
  double take(trace::ScriptedRead& read);

  /// What a clock last gave this thread, and what it really was then. Zero before that.
  struct LastRead {
    trace::Nanos given = 0;
    trace::Nanos real = 0;
  };
  std::array<LastRead, trace::replayed_clocks> clocks{};
  LastRead timestamp;

 private:
  bool choose_thread(std::uint64_t place);
  /// Notes that the thread has left the recorded path, if a changed timer may be the reason.
  void leave_path() const;

  const trace::ScriptedThread* thread_ = nullptr;
  std::uint32_t next_ = 0;
  /// Since the last entry.
  std::uint32_t submissions_ = 0;
  const trace::ScriptedRead* last_ = nullptr;
  bool has_read_unscripted_ = false;
  bool has_read_a_change_ = false;
};

}  // namespace gputrace::interpose::verify
