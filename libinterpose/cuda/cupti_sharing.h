// CUPTI serves one client. A program that profiles itself gets it for as long as it wants it, and
// the collector has it the rest of the time.
#pragma once

#include "libinterpose/cuda/invocation.h"
#include "trace/collector.h"

namespace gputrace::interpose::cuda {

void offer_cupti_to(const trace::Collector& collector);

// Only the first copy of CUPTI to attach to the driver ever works in a process, even after it has
// been finalized. So the collector uses the program's copy if one is in use already. Otherwise a
// program that bundles its own, as Triton's Proton does, is redirected to the collector's.

/// Null if the program has not looked one up or called one.
const void* function_of_programs_cupti();
/// What dlsym should answer for a CUPTI function that it has `found`.
void* in_attached_cupti(const char* symbol, void* found);

/// Runs one of the program's CUPTI calls, handing CUPTI over first.
CUresult share_cupti(Invocation& invocation);

/// Gives CUPTI back to the collector if the program has released it, and returns whether it did. It
/// is called before submissions and not at the release, because that may happen inside a CUPTI
/// callback, and the program's exit handlers make further calls.
bool take_cupti_if_free();

}  // namespace gputrace::interpose::cuda
