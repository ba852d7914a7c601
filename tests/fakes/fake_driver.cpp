// A stand-in for libcuda.so.1 that runs nothing, but keeps a real driver's time: a kernel takes the
// milliseconds in its first parameter, and streams, events and waits behave accordingly.
#include "tests/fakes/fake_driver.h"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

using Kind = fake::Submitted::Kind;
using Time = std::uint64_t;

struct CUevent_st {
  bool is_timed = true;
  bool is_captured = false;
  Time fires = 0;
};

struct CUgraphNode_st {
  CUgraphNodeType type;
  Time length;
  CUevent event;
  bool has_edge_data = false;
};

struct CUgraph_st {
  std::vector<CUgraphNode_st> nodes;
};

struct CUstream_st {
  bool is_blocking = true;
  Time free_at = 0;
  CUgraph capture = nullptr;
  /// Null for a default stream, which is the current context's.
  CUcontext context = nullptr;
};

namespace {

constexpr CUdeviceptr device_memory = 0x1000;

struct Device {
  std::recursive_mutex mutex;
  CUstream_st legacy;
  /// Stands for the one address that streams write and wait for.
  CUevent_st value;
  std::list<CUstream_st> streams;
  std::list<CUevent_st> events;
  std::list<CUgraph_st> graphs;
  fake::Observer observer = nullptr;
  /// An asynchronous memset has emptied a device's cache, so its next kernel takes twice as long.
  std::array<bool, 2> is_cold{};
};

Device& device() {
  static Device& only = *new Device;
  return only;
}

std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(device().mutex); }

CUstream_st& resolve(CUstream stream) {
  if (stream == nullptr || stream == CU_STREAM_LEGACY) return device().legacy;
  if (stream != CU_STREAM_PER_THREAD) return *stream;
  thread_local CUstream_st& own = device().streams.emplace_back();
  return own;
}

CUstream per_thread(CUstream stream) { return stream != nullptr ? stream : CU_STREAM_PER_THREAD; }

Time drained_at(CUstream stream) {
  const auto held = lock();
  const CUstream_st& own = resolve(stream);
  Time time = own.free_at;
  for (const CUstream_st& other : device().streams) {
    if (&own == &device().legacy && other.is_blocking) time = std::max(time, other.free_at);
  }
  return time;
}

/// Returns when the operation starts.
Time schedule(CUstream stream, Time length) {
  CUstream_st& own = resolve(stream);
  const Time start = std::max(
      {fake::fake_now(), drained_at(stream), own.is_blocking ? device().legacy.free_at : 0});
  own.free_at = start + length;
  return start;
}

void announce(const std::vector<fake::Submitted>& work) {
  if (device().observer != nullptr) device().observer(work.data(), work.size());
}

CUresult submit(CUstream stream, Kind kind, Time length, unsigned blocks = 0) {
  const auto held = lock();
  if (CUgraph graph = resolve(stream).capture) {
    graph->nodes.push_back({CU_GRAPH_NODE_TYPE_KERNEL, length, nullptr});
  } else {
    const Time start = schedule(stream, length);
    announce({{kind, start, start + length, blocks}});
  }
  return CUDA_SUCCESS;
}

CUresult wait_until(Time time) {
  std::this_thread::sleep_until(
      std::chrono::system_clock::time_point(std::chrono::nanoseconds(time)));
  return CUDA_SUCCESS;
}

CUresult poll(Time time) { return time <= fake::fake_now() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY; }

template <class Value, class Given>
CUresult give(Value* result, Given value) {
  *result = static_cast<Value>(value);
  return CUDA_SUCCESS;
}

template <class Handle>
Handle some_handle() {
  return reinterpret_cast<Handle>(&device());
}

thread_local CUcontext chosen_context = nullptr;
thread_local CUcontext covered_context = nullptr;

CUcontext second_context() { return reinterpret_cast<CUcontext>(&device().events); }

CUcontext context_of(CUstream stream) {
  const auto held = lock();
  if (CUcontext own = resolve(stream).context) return own;
  return chosen_context != nullptr ? chosen_context : some_handle<CUcontext>();
}

std::size_t ordinal_of(CUstream stream) { return context_of(stream) == second_context() ? 1 : 0; }

Time all_drained_at() {
  const auto held = lock();
  Time time = device().legacy.free_at;
  for (const CUstream_st& stream : device().streams) time = std::max(time, stream.free_at);
  return time;
}

CUresult launch(unsigned threads, CUstream stream, void** parameters, unsigned blocks = 0) {
  if (threads > 1024) return CUDA_ERROR_INVALID_VALUE;
  const auto held = lock();
  const double scale = std::exchange(device().is_cold.at(ordinal_of(stream)), false) ? 2e6 : 1e6;
  return submit(stream, Kind::kernel,
                static_cast<Time>(*static_cast<double*>(parameters[0]) * scale), blocks);
}

std::atomic<bool> is_started = false;
bool was_reset = false;
unsigned char last_byte_set = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter,readability-non-const-parameter)
extern "C" {

void fake_observe(fake::Observer observer) { device().observer = observer; }

bool fake_was_reset() { return was_reset; }
Time fake_now() {
  return static_cast<Time>(std::chrono::system_clock::now().time_since_epoch().count());
}

CUresult cuInit(unsigned) {
  is_started = std::getenv("FAKE_NO_DEVICE") == nullptr;
  return is_started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}
CUresult cuProfilerStart() { return CUDA_SUCCESS; }
CUresult cuProfilerStop() { return CUDA_SUCCESS; }
/// FAKE_TWO_DEVICES adds one, which has a context and a cache of its own.
CUresult cuDeviceGetCount(int* count) {
  if (!is_started) return CUDA_ERROR_NOT_INITIALIZED;
  return give(count, std::getenv("FAKE_TWO_DEVICES") != nullptr ? 2 : 1);
}
CUresult cuDriverGetVersion(int* version) { return give(version, 13000); }
#undef cuDeviceGetUuid
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice) {
  *uuid = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, -1}};
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice ordinal) {
  static std::once_flag created;
  std::call_once(created, [] { wait_until(fake_now() + 10'000'000); });
  return give(context, ordinal == 1 ? second_context() : some_handle<CUcontext>());
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return give(&chosen_context, context); }
CUresult cuCtxPushCurrent(CUcontext context) {
  return give(&covered_context, std::exchange(chosen_context, context));
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  return give(context, std::exchange(chosen_context, covered_context));
}
CUresult cuCtxGetDevice(CUdevice* ordinal) { return give(ordinal, ordinal_of(nullptr)); }
/// It knows its cache, its memory, which moves 1,000 GB/s, and FAKE_SM, such as 90.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const char* const chosen = std::getenv("FAKE_SM");
  const int sm = chosen != nullptr ? std::stoi(chosen) : 0;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, sm / 10);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, sm % 10);
  if (attribute == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) return give(value, 1000);
  if (attribute == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) return give(value, 1'000'000);
  return give(value, attribute == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH ? 4000 : 0);
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return give(context, chosen_context != nullptr ? chosen_context : some_handle<CUcontext>());
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return give(context, context_of(stream));
}
CUresult cuModuleLoadData(CUmodule* module, const void* ptx) {
  wait_until(fake_now() + 200 * std::strlen(static_cast<const char*>(ptx)));
  return give(module, some_handle<CUmodule>());
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char*) {
  return give(function, some_handle<CUfunction>());
}

CUresult cuCtxSynchronize() { return wait_until(all_drained_at()); }
CUresult cuDevicePrimaryCtxReset(CUdevice) {
  was_reset = true;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  const auto held = lock();
  return give(stream, &device().streams.emplace_back(
                          CUstream_st{.is_blocking = flags == 0, .context = context_of(nullptr)}));
}
CUresult cuStreamSynchronize(CUstream stream) { return wait_until(drained_at(stream)); }
/// As on a GPU, a query breaks a capture.
CUresult cuStreamQuery(CUstream stream) {
  const auto held = lock();
  if (std::exchange(resolve(stream).capture, nullptr) != nullptr)
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return poll(drained_at(stream));
}
CUresult cuStreamDestroy(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  const auto held = lock();
  resolve(stream).free_at = std::max(schedule(stream, 0), event->fires);
  return CUDA_SUCCESS;
}
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  const auto held = lock();
  std::thread([=, time = schedule(stream, 0)] {
    wait_until(time);
    function(data);
  }).detach();
  return CUDA_SUCCESS;
}
CUresult cuLaunchHostFunc_v2(CUstream stream, CUhostFn function, void* data, unsigned) {
  return cuLaunchHostFunc(stream, function, data);
}
CUresult cuStreamBatchMemOp(CUstream stream, unsigned, CUstreamBatchMemOpParams* step, unsigned) {
  return step->operation == CU_STREAM_MEM_OP_WRITE_VALUE_32
             ? cuEventRecord(&device().value, stream)
             : cuStreamWaitEvent(stream, &device().value, 0);
}

// There is one green context, and its work is not kept apart from the primary one's.
CUresult cuDeviceGetDevResource(CUdevice, CUdevResource*, CUdevResourceType) {
  return CUDA_SUCCESS;
}
CUresult cuDevResourceGenerateDesc(CUdevResourceDesc*, CUdevResource*, unsigned) {
  return CUDA_SUCCESS;
}
CUresult cuGreenCtxCreate(CUgreenCtx* green, CUdevResourceDesc, CUdevice, unsigned) {
  return give(green, some_handle<CUgreenCtx>());
}
CUresult cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx) {
  return give(context, reinterpret_cast<CUcontext>(&device().streams));
}
CUresult cuGreenCtxStreamCreate(CUstream* stream, CUgreenCtx, unsigned flags, int) {
  return cuStreamCreate(stream, flags);
}
CUresult cuGreenCtxRecordEvent(CUgreenCtx, CUevent event) {
  return give(&event->fires, all_drained_at());
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  const auto held = lock();
  return give(event, &device().events.emplace_back(
                         CUevent_st{.is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0}));
}
CUresult cuEventDestroy(CUevent) { return CUDA_SUCCESS; }
CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  const auto held = lock();
  CUgraph graph = resolve(stream).capture;
  event->is_captured = graph != nullptr;
  if (graph == nullptr) event->fires = schedule(stream, 0);
  if (graph != nullptr && flags == CU_EVENT_RECORD_EXTERNAL) {
    graph->nodes.push_back({CU_GRAPH_NODE_TYPE_EVENT_RECORD, 0, event});
  }
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, 0);
}
CUresult cuEventRecord_ptsz(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, per_thread(stream), 0);
}
CUresult cuEventSynchronize(CUevent event) { return wait_until(event->fires); }
CUresult cuEventQuery(CUevent event) { return poll(event->fires); }
CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent stop) {
  for (CUevent event : {start, stop}) {
    if (event->is_captured) return CUDA_ERROR_INVALID_VALUE;
    if (!event->is_timed || event->fires == 0) return CUDA_ERROR_INVALID_HANDLE;
  }
  if (poll(std::max(start->fires, stop->fires)) != CUDA_SUCCESS) return CUDA_ERROR_NOT_READY;
  return give(ms, static_cast<double>(static_cast<std::int64_t>(stop->fires - start->fires)) / 1e6);
}

CUresult cuLaunchKernel(CUfunction, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                        unsigned, unsigned, CUstream stream, void** parameters, void**) {
  return launch(threads, stream, parameters, blocks);
}
CUresult cuLaunchKernel_ptsz(CUfunction, unsigned, unsigned, unsigned, unsigned threads, unsigned,
                             unsigned, unsigned, CUstream stream, void** parameters, void**) {
  return launch(threads, per_thread(stream), parameters);
}
CUresult cuLaunchCooperativeKernel(CUfunction, unsigned, unsigned, unsigned, unsigned threads,
                                   unsigned, unsigned, unsigned, CUstream stream,
                                   void** parameters) {
  return launch(threads, stream, parameters);
}
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction, void** parameters, void**) {
  const CUresult result = launch(config->blockDimX, config->hStream, parameters);
  CUgraph graph = resolve(config->hStream).capture;
  if (graph != nullptr && config->numAttrs > 0) graph->nodes.back().has_edge_data = true;
  return result;
}
/// A way to the GPU that no interposer knows.
CUresult fake_private_launch() { return submit(nullptr, Kind::kernel, 1000); }
CUresult fake_private_copy() { return submit(nullptr, Kind::device_copy, 1000); }
/// Adds up doubles and longs, which come in turn.
double cuFutureAsync(int count, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  std::va_list rest;
  va_start(rest, count);
  double sum = 0;
  for (; count > 0; count -= 2) {
    sum += va_arg(rest, double);
    sum += static_cast<double>(va_arg(rest, long));
  }
  va_end(rest);
  return sum;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t size) {
  wait_until(fake_now() + size / 200);
  return give(address, device_memory * (1 + ordinal_of(nullptr)));
}
CUresult cuMemFree(CUdeviceptr) { return cuCtxSynchronize(); }
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE && address < 16 * device_memory) {
      give(static_cast<unsigned*>(values[i]), CU_MEMORYTYPE_DEVICE);
    }
  }
  return CUDA_SUCCESS;
}
/// All of the device's memory holds the byte that was set last.
CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr, std::size_t size, CUstream stream) {
  if (last_byte_set != 0) std::memset(target, last_byte_set, size);
  submit(stream, Kind::download, 1000);
  return cuStreamSynchronize(stream);
}
CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, std::size_t size) {
  return cuMemcpyDtoHAsync(target, source, size, nullptr);
}
CUresult cuMemcpyHtoD(CUdeviceptr, const void*, std::size_t) {
  cuStreamSynchronize(nullptr);
  return submit(nullptr, Kind::upload, 1000);
}
CUresult cuMemcpyDtoD(CUdeviceptr, CUdeviceptr, std::size_t) {
  return submit(nullptr, Kind::device_copy, 1000);
}
CUresult cuMemcpyPeer(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, std::size_t) {
  return submit(nullptr, Kind::device_copy, 1000);
}
CUresult cuMemsetD8(CUdeviceptr, unsigned char, std::size_t) {
  return submit(nullptr, Kind::memset, 1000);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char byte, std::size_t, CUstream stream) {
  const auto held = lock();
  last_byte_set = byte;
  device().is_cold.at(address == 2 * device_memory ? 1 : 0) = true;
  return submit(stream, Kind::memset, 1000);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  return give(&stream->capture, &device().graphs.emplace_back());
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return give(graph, std::exchange(stream->capture, nullptr));
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  const auto held = lock();
  return give(status, resolve(stream).capture != nullptr ? 1 : 0);
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  return give(executable, reinterpret_cast<CUgraphExec>(graph));
}
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
  *count = graph->nodes.size();
  for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = &graph->nodes[i];
  return CUDA_SUCCESS;
}
CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* data, std::size_t* count) {
  if (from != nullptr && data == nullptr &&
      std::ranges::any_of(graph->nodes, &CUgraphNode_st::has_edge_data))
    return CUDA_ERROR_LOSSY_QUERY;
  *count = graph->nodes.size() - 1;
  for (std::size_t i = 0; from != nullptr && i < *count; ++i) {
    from[i] = &graph->nodes[i];
    to[i] = &graph->nodes[i + 1];
  }
  return CUDA_SUCCESS;
}
#undef cuGraphGetEdges
CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, std::size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}
CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec, CUgraphNode node, CUevent event) {
  return give(&node->event, event);
}
CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return give(type, node->type);
}
CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return give(event, node->event);
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  const auto held = lock();
  std::vector<fake::Submitted> work;
  for (const CUgraphNode_st& node : reinterpret_cast<CUgraph>(executable)->nodes) {
    const Time start = schedule(stream, node.length);
    if (node.event != nullptr) *node.event = {.fires = start};
    if (node.event == nullptr) work.push_back({Kind::kernel, start, start + node.length});
  }
  announce(work);
  return CUDA_SUCCESS;
}

/// Answers with the newest variant of a name. FAKE_NEWER names one that no interposer knows.
CUresult cuGetProcAddress(const char* name, void** function, int, cuuint64_t flags,
                          CUdriverProcAddressQueryResult*) {
  const char* const newer = std::getenv("FAKE_NEWER");
  if (newer != nullptr && std::strcmp(name, newer) == 0) {
    return give(function,
                reinterpret_cast<void*>(+[](CUevent event) { return cuEventSynchronize(event); }));
  }
  Dl_info own{};
  dladdr(&was_reset, &own);
  void* const self = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const bool is_per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  for (const char* suffix : {is_per_thread ? "_ptsz" : "_v2", "_v2", ""}) {
    *function = dlsym(self, (name + std::string(suffix)).c_str());
    if (*function != nullptr) return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-named-parameter,readability-non-const-parameter)
