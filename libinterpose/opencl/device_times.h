// Holds a reference to each command's event until the command has ended, and then writes the
// device's times for it. It only ever asks; the program's own waits are the only ones.
#pragma once

#include <CL/cl.h>

#include "libinterpose/opencl/invocation.h"

namespace gputrace::interpose::opencl {

struct HeldCommand {
  cl_event event;
  /// All but the times and the status.
  trace::CommandTimes record;
  bool uses_program_memory;
};

/// Takes over one reference to the event.
void hold(const HeldCommand& command, Recorder& recorder);

/// Runs the program's query for an event's reference count, and leaves that reference out.
Word read_reference_count(const Invocation& invocation, Recorder& recorder);

/// These are for either side of a wait. The device is busy before it, so collecting delays nothing.
/// After it, collecting takes no more than a small share of the time that was waited.
void collect_before_wait(Recorder& recorder);
void collect_after_wait(const trace::Call& wait, Recorder& recorder);

/// Releases the event of every command that has ended, so that it keeps no queue or context alive.
void collect_all_device_times(Recorder& recorder);

/// The same, but cheaply for a long queue: it does not look far past commands that are running.
void collect_ended_commands(Recorder& recorder);

/// For a recorded part that is ending: lets running commands end.
void collect_device_times_until(trace::Nanos limit, Recorder& recorder);

/// For a process that is ending: lets running commands end, for at most two seconds.
void drain_device_times();
void drain_device_times_at_exit();

}  // namespace gputrace::interpose::opencl
