// CUPTI serves one client. A program that profiles itself gets it for as long as it wants it, and
// the collector has it the rest of the time.
#pragma once

#include "libinterpose/cuda/invocation.h"
#include "trace/collector.h"

namespace gputrace::interpose::cuda {

void offer_cupti_to(const trace::Collector& collector);

/// Runs one of the program's CUPTI calls, handing CUPTI over first.
CUresult share_cupti(Invocation& invocation);

/// Gives CUPTI back to the collector if the program has let go. It is called ahead of driver calls,
/// because a program may let go from inside a CUPTI callback.
void take_cupti_if_free();

}  // namespace gputrace::interpose::cuda
