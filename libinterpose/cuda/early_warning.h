// Warns on stderr, while the program runs, of an elapsed-time query that has failed for good: its
// events were recorded again or destroyed, or the process ended, with no successful retry.
#pragma once

#include <cstdint>

#include "libinterpose/stack/call_site.h"
#include "trace/records.h"

namespace gputrace::interpose::cuda::early_warning {

void interval_read(const trace::Call& call, const CallSite& caller);
void event_replaced(trace::Handle event);
/// Safe in a signal handler.
void process_ends();

}  // namespace gputrace::interpose::cuda::early_warning
