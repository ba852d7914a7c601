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
  /// The traced run shows that it is a timer, without help from the replays.
  bool is_known = false;
  /// How the replay with true lengths changed this timer. Default values if it did not.
  ChangedTimer faults;
  /// The range of its stretch, as natural logarithms.
  double least = 0;
  double most = 0;
  /// Its shortest and longest run in the traced run.
  double shortest_ms = 0;
  double longest_ms = 0;

  /// Whether a time or a rate from this timer would have moved by that much.
  [[nodiscard]] bool could_give(const Movement& movement) const;
};

struct Attribution {
  std::vector<const TimerChange*> timers;
  /// The chance that an unrelated factor would fit as well. If it is 1, `timers` lists every timer
  /// that may have moved the number.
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
  /// Null if no replay changed what this timer read.
  [[nodiscard]] const TimerChange* find(const Candidate& timer) const;

  /// The timers that caused the movement of a number that the program had at `time`.
  [[nodiscard]] Attribution behind(const Movement& movement, Nanos time) const;

 private:
  std::vector<TimerChange> all_;
};

}  // namespace gputrace
