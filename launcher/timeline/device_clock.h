// Gives OpenCL commands their device's times, on the host's clock.
//
// A command's QUEUED time lies within the call that enqueued it, which bounds the offset between
// the two clocks. Successive commands narrow the bounds. When drift makes them inconsistent, they
// are reset.
#pragma once

#include "launcher/timeline/timeline.h"

namespace gputrace {

struct EndedCommand {
  WorkIndex work = 0;
  const trace::CommandTimes* times = nullptr;
};

/// Takes commands in the order of submission.
void add_device_times(std::span<const EndedCommand> commands, const trace::Process& process,
                      Timeline& timeline);

}  // namespace gputrace
