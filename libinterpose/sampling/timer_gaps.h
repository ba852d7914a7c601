// Finds the moments at which none of the program's short timers is running. Which reads the program
// subtracts is not known yet, so this goes by their order. A "read" is a read of a host clock, or
// the recording of a timing event. Its "place" is the id of its stack.
#pragma once

#include <array>

#include "trace/records.h"

namespace gputrace::interpose::sampling {

/// A timer is long once it has lasted for this time, or holds this much work.
struct Length {
  trace::Nanos time = 0;
  std::uint64_t work = 0;
};

class TimerGaps {
 public:
  void note_read(trace::Id place, trace::Nanos time);
  void note_work(trace::Nanos time);

  [[nodiscard]] bool knows(trace::Id place) const { return index_of(place) < count_; }
  /// Whether any timer that is running `now` must be long.
  [[nodiscard]] bool runs_only_long_timers(trace::Nanos now, Length length) const {
    return reads_ == 0 || is_long(last_read_, now, length);
  }
  /// Whether a read at `place` would `now` start another pass of a loop that contains all the short
  /// timers, with every timer of the previous pass stopped.
  [[nodiscard]] bool would_open_pass(trace::Id place, trace::Nanos now, Length length) const;
  /// When a known place was last read.
  [[nodiscard]] trace::Nanos time_of(trace::Id place) const {
    return places_[index_of(place)].read_at.time;
  }
  /// The place of the last read, or zero if work has been submitted since.
  [[nodiscard]] trace::Id place_just_read() const {
    return reads_ > reads_before_work_ ? last_place_ : 0;
  }

 private:
  /// Reads are numbered from one.
  struct Place {
    trace::Id id = 0;
    std::uint64_t first = 0;
    std::uint64_t before_last = 0;
    std::uint64_t last = 0;
    /// How many reads there were from its last one until the next work, itself included.
    std::uint64_t reads_until_work = 0;
    Length read_at;
  };

  /// `start` is the time and the work that came before the timer.
  [[nodiscard]] bool is_long(Length start, trace::Nanos now, Length length) const {
    return now - start.time > length.time || work_ - start.work >= length.work;
  }
  [[nodiscard]] std::size_t index_of(trace::Id place) const;

  /// Those that were read most recently.
  std::array<Place, 64> places_{};
  std::size_t count_ = 0;
  std::uint64_t reads_ = 0;
  std::uint64_t reads_before_work_ = 0;
  std::uint64_t work_ = 0;
  Length last_read_;
  trace::Id last_place_ = 0;
};

}  // namespace gputrace::interpose::sampling
