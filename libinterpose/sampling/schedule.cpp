#include "libinterpose/sampling/schedule.h"

namespace gputrace::interpose::sampling {
namespace {

using trace::CuptiState;

/// The shortest timer that a switch to or from a state may fall in. Attaching takes up to 15 ms,
/// and having the collector's thread pause or resume about 1 ms. The time is a hundred times that.
/// To so many launches, tracing has already added more than the switch does.
Length shortest_timer(CuptiState state) {
  return {.time = state == CuptiState::detached ? 1'500'000'000 : 100'000'000, .work = 50'000};
}

}  // namespace

std::optional<CuptiState> Schedule::advise(const Moment& moment) {
  const bool is_read = moment.place != 0;
  const bool is_recording = moment.state == CuptiState::recording;
  const bool is_between_passes = pass_end_ != 0 && gaps.place_just_read() == pass_end_;
  // The loop has never submitted work between its passes, so it has ended.
  if (is_read ? !gaps.knows(moment.place) : is_between_passes && !is_recording)
    repeats.start_over(moment.time);

  if (is_recording) {
    due_since_ = 0;
  } else if (due_since_ == 0 && (!repeats.is_settled() || (is_read && pass_end_ == 0))) {
    // In the second case a long timer ends, and this is the last moment that is known to be in it.
    due_since_ = moment.time;
  }
  if (due_since_ != 0) {
    if (is_between_passes || may_resume(moment)) return CuptiState::recording;
  } else if (repeats.is_settled() && moment.state != CuptiState::detached) {
    if (moment.may_detach && may_stop(moment, CuptiState::detached)) return CuptiState::detached;
    if (is_recording && moment.may_pause && may_stop(moment, CuptiState::paused))
      return CuptiState::paused;
  }
  return {};
}

bool Schedule::may_resume(const Moment& moment) const {
  const Length length = shortest_timer(moment.state);
  if (gaps.runs_only_long_timers(moment.time, length)) return true;
  if (moment.place == 0) return false;
  // If the expected moment has been missed, the best guess is between two reads with no work
  // between them.
  return gaps.would_open_pass(moment.place, moment.time, length) ||
         (gaps.place_just_read() != 0 && (pass_end_ == 0 || moment.time - due_since_ > length.time));
}

bool Schedule::may_stop(const Moment& moment, CuptiState state) {
  const Length length = shortest_timer(state);
  if (moment.place == 0) {
    if (!gaps.runs_only_long_timers(moment.time, length)) return false;
    pass_end_ = 0;
    return true;
  }
  // A whole pass must have brought nothing new. Otherwise each may be another benchmark.
  if (!gaps.would_open_pass(moment.place, moment.time, length) || gaps.time_of(moment.place) < repeats.since())
    return false;
  pass_end_ = gaps.place_just_read();
  return true;
}

}  // namespace gputrace::interpose::sampling
