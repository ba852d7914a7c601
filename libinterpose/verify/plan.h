// The places at which `gputrace verify` wants a wait, a cold cache or a count of work. A plain run
// has no plan.
#pragma once

#include <cstdint>
#include <functional>

#include "libinterpose/recorder.h"
#include "trace/plan.h"

namespace gputrace::interpose::verify {

/// It is also set in a replayed run, whose plan has no places.
inline constinit bool has_plan = false;
/// Some of its places are launches.
inline constinit bool has_planned_launches = false;

/// The place of the GPU call that `caller` makes.
std::uint64_t fingerprint_at(const CallSite& caller, const Recorder& recorder);

/// One call at a planned place.
class Visit {
 public:
  /// Converts to false unless the plan has this place, and it has not been dropped.
  explicit Visit(std::uint64_t fingerprint);
  /// The same, for the place of the GPU call that `caller` makes.
  Visit(const CallSite& caller, const Recorder& recorder);
  /// Reports the outcome.
  ~Visit();
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  explicit operator bool() const { return place_ != nullptr; }
  [[nodiscard]] bool asks_for(std::uint64_t action) const {
    return place_ != nullptr && (place_->actions & action) != 0;
  }

  /// Polls until `has_ended` returns true, the outcome is no longer `done`, or the place's time
  /// limit has passed.
  void poll(const std::function<bool()>& has_ended);

  trace::PlaceOutcome outcome = trace::PlaceOutcome::done;

 private:
  const trace::PlannedPlace* place_ = nullptr;
};

/// Does what the plan asks for before a clock is read from this stack.
void before_clock_read(trace::Id stack, const Recorder& recorder);

}  // namespace gputrace::interpose::verify
