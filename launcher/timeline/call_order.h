// Puts the calls of all threads in order, holding only the batches that overlap in time.
#pragma once

#include "trace/reader.h"

namespace gputrace {

/// Calls that began at the same time keep the order of the file.
void for_each_by_begin(const trace::Batches<trace::ThreadCall>& calls,
                       const std::function<void(const trace::ThreadCall&)>& visit);

}  // namespace gputrace
