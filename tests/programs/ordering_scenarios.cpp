// Timers that rely on an ordering that the driver documents. Each prints the time that it read,
// which shows on a GPU whether the driver keeps its word.
#include <vector>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

constexpr double length_ms = 20;

void read_and_print(Gpu& gpu) {
  cuEventSynchronize(gpu.stop);
  gpu.read();
  std::printf("took %.5f ms\n", gpu.ms);
  cuCtxSynchronize();
}

/// Times a kernel on the side stream with events on the default one, which `join` must make wait.
template <class Join>
void time_across_streams(Gpu& gpu, const Join& join) {
  cuEventRecord(gpu.start, nullptr);
  cuEventSynchronize(gpu.start);
  gpu.spin(length_ms, gpu.side);
  join();
  cuEventRecord(gpu.stop, nullptr);
  read_and_print(gpu);
}

/// Makes the side stream one of a green context that has the whole device.
CUgreenCtx turn_green(Gpu& gpu) {
  CUdevResource all{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM);
  cuDevResourceGenerateDesc(&description, &all, 1);
  cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  cuGreenCtxStreamCreate(&gpu.side, green, CU_STREAM_NON_BLOCKING, 0);
  gpu.spin(0.01, gpu.side);
  cuStreamSynchronize(gpu.side);
  return green;
}

/// A kernel before the timer, two in it and one after it.
CUgraph capture_timer(const Gpu& gpu, CUevent stop) {
  CUgraph graph = nullptr;
  cuStreamBeginCapture(gpu.side, CU_STREAM_CAPTURE_MODE_GLOBAL);
  gpu.spin(1, gpu.side);
  cuEventRecordWithFlags(gpu.start, gpu.side, CU_EVENT_RECORD_EXTERNAL);
  gpu.spin(length_ms / 2, gpu.side);
  double half = length_ms / 2;
  std::array<void*, 1> parameters{&half};
  CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, gpu.side, &early, stop == gpu.stop ? 1U : 0U};
  cuLaunchKernelEx(&config, gpu.kernel, parameters.data(), nullptr);
  cuEventRecordWithFlags(stop, gpu.side, CU_EVENT_RECORD_EXTERNAL);
  gpu.spin(7, gpu.side);
  cuStreamEndCapture(gpu.side, &graph);
  return graph;
}

void launch_and_read(Gpu& gpu, CUgraphExec executable) {
  cuGraphLaunch(executable, gpu.side);
  cuStreamSynchronize(gpu.side);
  read_and_print(gpu);
}

}  // namespace

SCENARIO(primary_context_waits_for_green) {
  Gpu gpu;
  CUcontext green = nullptr;
  cuCtxFromGreenCtx(&green, turn_green(gpu));
  cuCtxSetCurrent(green);
  cuStreamCreate(&gpu.side, CU_STREAM_NON_BLOCKING);
  cuCtxSetCurrent(gpu.context);
  time_across_streams(gpu, cuCtxSynchronize);
}

SCENARIO(green_context_waits_for_its_stream) {
  Gpu gpu;
  CUcontext green = nullptr;
  cuCtxFromGreenCtx(&green, turn_green(gpu));
  time_across_streams(gpu, [&] {
    cuCtxSetCurrent(green);
    cuCtxSynchronize();
    cuCtxSetCurrent(gpu.context);
  });
}

SCENARIO(green_context_records_event) {
  Gpu gpu;
  CUgreenCtx green = turn_green(gpu);
  CUevent done = nullptr;
  cuEventCreate(&done, CU_EVENT_DISABLE_TIMING);
  time_across_streams(gpu, [&] {
    cuGreenCtxRecordEvent(green, done);
    cuStreamWaitEvent(nullptr, done, 0);
  });
}

SCENARIO(batch_of_values) {
  Gpu gpu;
  cuMemsetD8(gpu.memory, 0, 4);
  cuCtxSynchronize();
  CUstreamBatchMemOpParams write{.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, gpu.memory, {1}}};
  CUstreamBatchMemOpParams wait{.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, gpu.memory, {1}}};
  time_across_streams(gpu, [&] {
    cuStreamBatchMemOp(gpu.side, 1, &write, 0);
    cuStreamBatchMemOp(nullptr, 1, &wait, 0);
  });
}

SCENARIO(peer_copy) {
  Gpu gpu;
  time_across_streams(
      gpu, [&] { cuMemcpyPeer(gpu.memory, gpu.context, gpu.memory + 32, gpu.context, 32); });
}

SCENARIO(graph_with_edge_data) {
  Gpu gpu;
  CUgraphExec executable = nullptr;
  cuGraphInstantiateWithFlags(&executable, capture_timer(gpu, gpu.stop), 0);
  launch_and_read(gpu, executable);
}

SCENARIO(event_node_gets_another_event) {
  Gpu gpu;
  CUevent placeholder = nullptr;
  cuEventCreate(&placeholder, 0);
  CUgraph graph = capture_timer(gpu, placeholder);
  CUgraphExec executable = nullptr;
  cuGraphInstantiateWithFlags(&executable, graph, 0);
  std::size_t count = 0;
  cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  cuGraphGetNodes(graph, nodes.data(), &count);
  for (CUgraphNode node : nodes) {
    CUevent event = nullptr;
    if (cuGraphEventRecordNodeGetEvent(node, &event) == CUDA_SUCCESS && event == placeholder)
      cuGraphExecEventRecordNodeSetEvent(executable, node, gpu.stop);
  }
  launch_and_read(gpu, executable);
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
