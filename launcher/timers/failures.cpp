#include "launcher/timers/failures.h"

#include <algorithm>

namespace gputrace {

bool is_a_library_probing(const Failure& failure) {
  if (failure.kind != Failure::Kind::unloadable) return false;
  const Location& caller = failure.stack->frames().front();
  return !caller.is_user_code && !caller.is_cuda_runtime &&
         caller.module != failure.stack->site().module;
}

bool spoils_timers(const Failure& failure) {
  return failure.kind != Failure::Kind::unbuilt && !is_a_library_probing(failure);
}

bool silences_launches(const Failure& failure) {
  if (failure.kind != Failure::Kind::unloadable || is_a_library_probing(failure)) return false;
  // In a stripped program the static runtime has no names.
  const Location& caller = failure.stack->frames().front();
  return !caller.is_user_code || caller.function.empty();
}

void assign_failures(const Timeline& timeline, std::vector<Run>& runs) {
  const auto& failures = timeline.failures;
  const auto silencer = std::ranges::find_if(failures, silences_launches);
  for (Run& run : runs) {
    const auto after = [&](Nanos time) {
      return std::ranges::upper_bound(failures, time, {}, &Failure::time);
    };
    const auto last = after(run.stop_time);
    const auto inside = std::find_if(after(run.start_time), last, [&](const Failure& failure) {
      return failure.thread == run.thread && spoils_timers(failure);
    });
    if (inside != last) {
      run.failure = &*inside;
    } else if (run.reading != nullptr && run.reading->fault != nullptr &&
               (run.reading->status != 0 || run.reading->api == Api::opencl)) {
      run.failure = run.reading->fault;
    } else if (silencer != failures.end() && silencer->time < run.start_time && run.range) {
      if (run.truth.work.all == 0) run.failure = &*silencer;
      run.is_verifiable = false;
    }
  }
}

}  // namespace gputrace
