// Which copies, memsets and frees make the host wait. That depends on the memory involved;
// docs/ordering.md has the table.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::cuda {

/// These return trace::flag::blocking, trace::flag::drains_queue or zero.
std::uint16_t copy_waits(const Invocation& invocation);
std::uint16_t memset_waits(const Invocation& invocation);

/// Whether freeing `address` waits for the whole context.
bool free_waits(Word address);

}  // namespace gputrace::interpose::cuda
