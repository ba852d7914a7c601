// Calls that the interposer makes to the driver for itself. Those listed here only ask; none waits.
#pragma once

#include <cuda.h>

#include "libinterpose/loader/real.h"

namespace gputrace::interpose::cuda::driver {

inline constexpr const char* library = "libcuda.so.1";

template <class... Arguments>
class Query {
 public:
  constexpr explicit Query(const char* name) : real_(name, library) {}

  /// Returns whether the driver has the function and the call succeeded.
  bool operator()(Arguments... arguments) {
    auto* const function = real_.get();
    return function != nullptr && function(arguments...) == CUDA_SUCCESS;
  }

 private:
  Real<CUresult(Arguments...)> real_;
};

inline constinit Query<int*> version("cuDriverGetVersion");
inline constinit Query<int*> device_count("cuDeviceGetCount");
inline constinit Query<CUdevice*> current_device("cuCtxGetDevice");
inline constinit Query<CUuuid*, CUdevice> device_uuid("cuDeviceGetUuid");
inline constinit Query<int*, CUdevice_attribute, CUdevice> device_attribute("cuDeviceGetAttribute");
inline constinit Query<CUcontext*> current_context("cuCtxGetCurrent");
inline constinit Query<CUcontext*, void*> context_of_green("cuCtxFromGreenCtx");
inline constinit Query<CUstream> is_idle("cuStreamQuery");
inline constinit Query<CUstream, CUstreamCaptureStatus*> capture_status("cuStreamIsCapturing");
inline constinit Query<unsigned, const CUpointer_attribute*, void* const*, CUdeviceptr>
    pointer_attributes("cuPointerGetAttributes");
inline constinit Query<CUgraph, CUgraphNode*, std::size_t*> graph_nodes("cuGraphGetNodes");
inline constinit Query<CUgraph, CUgraphNode*, CUgraphNode*, std::size_t*> graph_edges(
    "cuGraphGetEdges");
inline constinit Query<CUgraph, CUgraphNode*, CUgraphNode*, void*, std::size_t*>
    graph_edges_with_data("cuGraphGetEdges_v2");
inline constinit Query<CUgraphNode, CUgraphNodeType*> node_type("cuGraphNodeGetType");
inline constinit Query<CUgraphNode, CUgraph*> child_graph("cuGraphChildGraphNodeGetGraph");
inline constinit Query<CUgraphNode, CUevent*> recorded_event("cuGraphEventRecordNodeGetEvent");
inline constinit Query<CUgraphNode, CUevent*> awaited_event("cuGraphEventWaitNodeGetEvent");

}  // namespace gputrace::interpose::cuda::driver
