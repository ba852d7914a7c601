// An OpenCL program reads a command's timestamps one by one, and subtracts them unseen. This
// decides which reads belong together.
#pragma once

#include "launcher/timeline/timeline.h"

namespace gputrace {

struct TimestampRead {
  /// The read by itself, as if it were of the time from its command's start to its end.
  Reading reading;
  trace::Handle event = 0;
  trace::Timestamp timestamp{};
  std::uint64_t value = 0;
};

/// Takes reads in the order of time. Adds readings and untimed intervals to the timeline.
void pair_timestamps(std::span<const TimestampRead> reads, Timeline& timeline);

}  // namespace gputrace
