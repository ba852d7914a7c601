// Describes a graph when it becomes executable: how much work it holds, and where in that work it
// records or waits for events.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::cuda {

CUresult define_graph(const Invocation& invocation, Recorder& recorder);
/// Runs a call that changes one node of an executable graph.
CUresult change_node(const Invocation& invocation, Recorder& recorder);

}  // namespace gputrace::interpose::cuda
