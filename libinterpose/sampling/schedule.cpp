#include "libinterpose/sampling/schedule.h"

namespace gputrace::interpose::sampling {
namespace {

using trace::CuptiState;

/// The shortest timer during which CUPTI may be switched to or from `state`. Attaching takes up to
/// 15 ms, and pausing or resuming about 1 ms, so `time` is a hundred times that. A timer with
/// `work` launches also qualifies, since tracing them has already cost more than the switch does.
Length shortest_timer(CuptiState state) {
  return {.time = state == CuptiState::detached ? 1'500'000'000 : 100'000'000, .work = 50'000};
}

}  // namespace

std::optional<CuptiState> Schedule::advise(const Moment& moment) {
  const bool is_read = moment.place != 0;
  const bool is_recording = moment.state == CuptiState::recording;
  const bool is_between_passes = pass_end_ != 0 && gaps.place_just_read() == pass_end_;
  // Start over at a read from a new place, or at work between two passes: the loop never submitted
  // any there, so it has ended.
  if (is_read ? !gaps.knows(moment.place) : is_between_passes && !is_recording)
    repeats.start_over(moment.time);

  if (is_recording) {
    due_since_ = 0;
  } else if (due_since_ == 0 && (!repeats.is_settled() || (is_read && pass_end_ == 0))) {
    // In the second case a long timer ends at this read, the last moment known to be inside it.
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
         (gaps.place_just_read() != 0 &&
          (pass_end_ == 0 || moment.time - due_since_ > length.time));
}

bool Schedule::may_stop(const Moment& moment, CuptiState state) {
  const Length length = shortest_timer(state);
  if (moment.place == 0) {
    if (!gaps.runs_only_long_timers(moment.time, length)) return false;
    pass_end_ = 0;
    return true;
  }
  // Stop only after a whole pass with no new work, since each pass may be a different benchmark.
  if (!gaps.would_open_pass(moment.place, moment.time, length) ||
      gaps.time_of(moment.place) < repeats.since())
    return false;
  pass_end_ = gaps.place_just_read();
  return true;
}

}  // namespace gputrace::interpose::sampling
