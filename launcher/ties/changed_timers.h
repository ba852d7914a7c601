// The timers that the replays of `verify` changed, and which of them have moved a number.
//
// Each timer was stretched by a factor of its own. A number that grew by just that factor is a time
// of that timer, and one that shrank by it a rate. A speed-up moves by the quotient of two.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "launcher/reruns/movement.h"
#include "launcher/timers/discover/candidate.h"

namespace gputrace {

/// Names a timer in a way that a saved trace can hold.
ChangedTimer name_of_timer(const Candidate& timer, std::uint32_t process);

struct TimerChange {
  const Candidate* timer = nullptr;
  /// The traced run alone shows that it is a timer.
  bool is_known = false;
  /// Of the run with true lengths. It has its defaults if that left the timer alone.
  ChangedTimer faults;
  /// The range of its stretch, as natural logarithms.
  double least = 0;
  double most = 0;
  /// Of its runs in the traced run.
  double shortest_ms = 0;
  double longest_ms = 0;

  /// Whether a time of this timer, or a rate, would have moved so.
  [[nodiscard]] bool could_give(const Movement& movement) const;
};

struct Attribution {
  std::vector<const TimerChange*> timers;
  /// That another factor would fit as well. If it is one, the timers are all that may have moved
  /// it.
  double chance = 1;
  /// The factor is that of one timer, as far as the number's digits show.
  bool fits_one = false;
  /// The number comes from all these timers, and not just from one or more of them.
  bool needs_all = false;
};

class ChangedTimers {
 public:
  ChangedTimers(const std::deque<Discovery>& processes, std::span<const Candidate* const> known,
                std::span<const Rerun> runs);

  [[nodiscard]] std::span<const TimerChange> all() const { return all_; }
  /// Null if no replay read a change of it.
  [[nodiscard]] const TimerChange* find(const Candidate& timer) const;

  /// For a number that the program had at that time.
  [[nodiscard]] Attribution behind(const Movement& movement, Nanos time) const;

 private:
  std::vector<TimerChange> all_;
};

}  // namespace gputrace
