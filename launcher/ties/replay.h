// The basis `replay`: `verify` changed what the timers read, and the number moved.
//
// People print moving averages, scores and fitted slopes, and no list of formulas covers them. But
// the program knows its formula. So each printed number is set beside what the replays printed in
// its place. One that moved with a timer is a claim, whatever its label, and one that stayed is
// none. reruns/movement.h tells a move from noise, and changed_timers.h finds the timers.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "launcher/reruns/rerun_numbers.h"
#include "launcher/ties/tie.h"

namespace gputrace {

/// How a number moved.
struct Replayed {
  /// It comes from all of these, or else from one or more.
  std::vector<const Candidate*> timers;
  bool needs_all = false;
  /// It is a time or a rate of one timer, times some constant.
  bool is_proportional = false;
  /// How far the faulty runs' true lengths have moved it, as a natural logarithm. A fault whose
  /// true length is unknown counts as infinite.
  double by_faults = 0;
  /// Those of its timers' runs were given in some replay.
  bool has_true_lengths = false;
  /// Positive if that is because a time got longer, negative if shorter, and zero if unknown.
  double direction = 0;
  /// What the program printed with those lengths, if that is its true number.
  std::optional<double> corrected;
  /// Why the move by the faults proves nothing, or empty.
  std::string_view doubt;
};

/// What the replays have shown so far, and what another could still show.
struct Replays {
  RerunNumbers numbers;
  /// Sizes, percentages and the like, which only a replay can tie.
  std::deque<Series> other_series;
  std::deque<Replayed> moves;
  std::deque<Tie> ties;
  /// The full values, of any run, that a claim or its dismissal rests on.
  std::set<const trace::SeenValue*> values;

  /// The pairs of reads that are timers only because a number may have moved with them.
  std::set<const Candidate*> possible_timers;
  /// The true lengths have moved some number far, and no timer could be blamed for that.
  bool has_unexplained_move = false;

  /// Some printed number has no tie in the traced run.
  bool has_open_numbers = false;
  /// No replay was made for it, so only real waits can move it.
  bool has_untested_numbers = false;
  /// The true lengths have moved such a number far, so a stretch must be small to tell it from
  /// noise.
  bool has_far_move = false;
  /// The stretch that would show in the digits of every timing that has stayed, as a natural
  /// logarithm. Zero if there is none.
  double stretch_to_show = 0;
  /// A run with the same clocks would tell whether some move is noise.
  bool lacks_control = false;
};

struct Claims;

/// Makes the claims and their timers anew, from those of the traced run and from what the replays
/// show.
void tie_by_replay(const std::deque<Discovery>& processes, const Evidence& evidence,
                   Claims& claims);

}  // namespace gputrace
