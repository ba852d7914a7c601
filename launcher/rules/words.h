// The API names that a finding uses. They are those of the API that the program itself calls.
#pragma once

#include <string>
#include <string_view>

#include "launcher/counts/check.h"
#include "launcher/support/text.h"
#include "launcher/timeline/failures.h"
#include "launcher/timers/measure/timer.h"

namespace gputrace {

enum class Framework : std::uint8_t {
  cuda_runtime,
  cuda_driver,
  opencl,
  pytorch,
  jax,
  cupy,
  numba
};

struct Words {
  Framework framework{};
  /// Each of these completes "call ...".
  std::string_view wait_for_stop;
  std::string_view wait_for_all;
  std::string_view record_event;
  std::string_view make_stream_wait;
  /// Completes "create it ...".
  std::string_view with_timing;
  /// A whole instruction.
  std::string_view check_launch;
  /// Completes "call ... on it".
  std::string_view release_event;
  std::string_view stream = "stream";
  std::string_view stop_event = "stop event";
};

const Words& words_for(const Stack& stack, Api api);

/// The same for work, a reading, a failure or a leak.
template <class Fact>
const Words& words_for(const Fact& fact) {
  return words_for(*fact.stack, fact.api);
}

/// "line 42" if it is in the same file as `from`, and otherwise its label.
std::string refer_to(const Location& location, const Location& from);
/// The same for the place that submitted some work, which may be a framework's thread.
std::string refer_to(const Work& work, const Location& from);

/// Where a wait would make a host timer cover its work: "before line 42".
std::string place_for_wait(const Timer& timer, const MeasuredRun& run);

/// The user's line, within the timed code, that leads to the work. Null if a harness times a
/// statement of its own.
const Location* timed_call(const Timer& timer, const Run& run, const Work& work);

/// Names the call before which a wait for the event should go.
std::string refer_to_read(const Timer& timer, const Run& run);

/// "1.34 GB", "2.20 TFLOP" or "30".
std::string amount_of(Quantity quantity, double count);

}  // namespace gputrace
