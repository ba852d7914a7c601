// The basis `replay`: `verify` changed what the timers read, and the number moved.
//
// People print moving averages, scores and fitted slopes, and no list of formulas covers them. But
// a replay runs the program's own formula, so each printed number is compared with what the replays
// printed in its place. A number that moved with a timer is a claim, whatever its label, and one
// that did not move is not. reruns/movement.h tells a move from noise, and changed_timers.h finds
// the timers.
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
  /// The number depends on all of these if `needs_all` is set, and otherwise on at least one.
  std::vector<const Candidate*> timers;
  bool needs_all = false;
  /// It is a time or a rate of one timer, times some constant.
  bool is_proportional = false;
  /// How far the faulty runs' true lengths have moved it, as a natural logarithm. A fault whose
  /// true length is unknown counts as infinite.
  double by_faults = 0;
  /// Some replay gave its timers' runs their true lengths.
  bool has_true_lengths = false;
  /// Positive if the true lengths made its time longer, negative if shorter, and zero if unknown.
  double direction = 0;
  /// What the program printed with the true lengths, if that can be trusted as the correct number.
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
  /// The full values, from any run, that were used to accept or reject a claim.
  std::set<const trace::SeenValue*> values;

  /// The pairs of reads that are timers only because a number may have moved with them.
  std::set<const Candidate*> possible_timers;
  /// The true lengths have moved some number far, and no timer could be blamed for that.
  bool has_unexplained_move = false;

  /// Some printed number has no tie in the traced run.
  bool has_open_numbers = false;
  /// No replay tested such a number, so only a run with real waits can move it.
  bool has_untested_numbers = false;
  /// The true lengths have moved such a number far, so a stretch must be small to tell it from
  /// noise.
  bool has_far_move = false;
  /// The stretch needed to change the printed digits of every timing that has not moved yet, as a
  /// natural logarithm. Zero if there is no such timing.
  double stretch_to_show = 0;
  /// A run with the same clocks would tell whether some move is noise.
  bool lacks_control = false;
};

struct Claims;

/// Rebuilds the claims and their timers from those of the traced run and from the replays.
void tie_by_replay(const std::deque<Discovery>& processes, const Evidence& evidence,
                   Claims& claims);

}  // namespace gputrace
