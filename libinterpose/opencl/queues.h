// Switches profiling on in every queue, and hides that from a program that did not ask for it.
#pragma once

#include "libinterpose/opencl/invocation.h"

namespace gputrace::interpose::opencl {

Word create_queue(Invocation& invocation, Recorder& recorder);
/// clGetCommandQueueInfo, with the properties that the program gave.
Word queue_info(const Invocation& invocation, Recorder& recorder);

struct QueueFacts {
  /// Its commands' times are collected.
  bool is_measured = false;
  /// Equal for queues that share a clock.
  std::uint8_t device = 0;
};

QueueFacts facts_of(Word queue);

/// Whether the program, by itself, would have no times for this event.
bool has_hidden_times(cl_event event);

}  // namespace gputrace::interpose::opencl
