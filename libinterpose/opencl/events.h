// What a program asks of an event.
#pragma once

#include "libinterpose/opencl/invocation.h"

namespace gputrace::interpose::opencl {

Word wait_for_events(Invocation& invocation, Recorder& recorder);
/// A status query is a poll, and the reference count leaves gputrace's reference out.
Word event_info(Invocation& invocation, Recorder& recorder);
Word read_timestamp(Invocation& invocation, Recorder& recorder);
/// When a callback runs, the host knows that the command has ended.
Word set_callback(Invocation& invocation, Recorder& recorder);

}  // namespace gputrace::interpose::opencl
