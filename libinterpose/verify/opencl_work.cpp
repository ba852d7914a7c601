#include "libinterpose/verify/opencl_work.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "libinterpose/opencl/runtime.h"

namespace gputrace::interpose::verify::opencl_work {
namespace {

namespace runtime = opencl::runtime;
using runtime::Call;

constinit Call<decltype(clRetainCommandQueue)> retain_queue("clRetainCommandQueue");
constinit Call<decltype(clReleaseCommandQueue)> release_queue("clReleaseCommandQueue");
constinit Call<decltype(clGetCommandQueueInfo)> ask_queue("clGetCommandQueueInfo");
constinit Call<decltype(clGetDeviceInfo)> ask_device("clGetDeviceInfo");
constinit Call<decltype(clEnqueueMarkerWithWaitList)> enqueue_marker("clEnqueueMarkerWithWaitList");
constinit Call<decltype(clEnqueueFillBuffer)> enqueue_fill("clEnqueueFillBuffer");
constinit Call<decltype(clFlush)> submit("clFlush");

struct CacheFiller {
  cl_mem memory = nullptr;
  std::size_t size = 0;
};

/// The mutex is not held across a call that may run the program's callbacks.
struct Queues {
  std::mutex mutex;
  /// Those with commands since the last wait. Each is retained, and so is the latest.
  std::vector<cl_command_queue> used;
  cl_command_queue latest = nullptr;
  /// Held for a whole wait or flush, and guards what follows.
  std::mutex turn;
  std::vector<cl_event> markers;
  std::map<cl_context, CacheFiller> fillers;
};

Queues& queues() {
  static Queues& only = *new Queues;
  return only;
}

/// An error ends the wait too.
bool is_complete(cl_event event) {
  cl_int status = CL_COMPLETE;
  runtime::event_info(event, cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS}, sizeof status,
                      &status, nullptr);
  return status <= CL_COMPLETE;
}

/// NVIDIA reports its L1 size as the cache size, so the buffer has a minimum that exceeds any L2.
CacheFiller make_filler(cl_command_queue queue, cl_context context) {
  constexpr cl_ulong smallest = cl_ulong{256} << 20U;
  cl_device_id device = nullptr;
  cl_ulong cache = 0;
  cl_ulong largest = 0;
  ask_queue(queue, cl_command_queue_info{CL_QUEUE_DEVICE}, sizeof(Word),
            static_cast<void*>(&device), nullptr);
  ask_device(device, cl_device_info{CL_DEVICE_GLOBAL_MEM_CACHE_SIZE}, sizeof cache, &cache,
             nullptr);
  ask_device(device, cl_device_info{CL_DEVICE_MAX_MEM_ALLOC_SIZE}, sizeof largest, &largest,
             nullptr);
  const std::size_t size = std::min(std::max(2 * cache, smallest), largest) & ~cl_ulong{3};
  auto* const create =
      reinterpret_cast<decltype(clCreateBuffer)*>(opencl::in_loader("clCreateBuffer"));
  return {create(context, CL_MEM_READ_WRITE, size, nullptr, nullptr), size};
}

void flush(cl_command_queue queue, Visit& visit) {
  cl_context context = nullptr;
  ask_queue(queue, cl_command_queue_info{CL_QUEUE_CONTEXT}, sizeof(Word),
            static_cast<void*>(&context), nullptr);
  const std::scoped_lock turn(queues().turn);
  CacheFiller& filler = queues().fillers[context];
  if (filler.memory == nullptr) filler = make_filler(queue, context);
  const cl_uint zero = 0;
  if (enqueue_fill(queue, filler.memory, &zero, sizeof zero, std::size_t{0}, filler.size, 0U,
                   nullptr, nullptr)) {
    after_command(queue);
  } else {
    visit.outcome = trace::PlaceOutcome::failed;
  }
}

}  // namespace

void before_call(const opencl::Invocation& invocation, const Recorder& recorder) {
  if (invocation.entry.meaning == opencl::Meaning::read_timestamp) {
    Visit visit(trace::Fingerprint::any_timestamp_read);
    auto* const event = invocation.pointer<_cl_event>(0);
    if (!visit || is_complete(event)) return;
    cl_command_queue queue = nullptr;
    runtime::event_info(event, cl_event_info{CL_EVENT_COMMAND_QUEUE}, sizeof(Word),
                        static_cast<void*>(&queue), nullptr);
    if (submit(queue)) visit.poll([&] { return is_complete(event); });
  } else if (invocation.entry.event != absent) {
    if (Visit visit(invocation.caller, recorder); visit)
      flush(invocation.pointer<_cl_command_queue>(0), visit);
  }
}

void after_command(cl_command_queue queue) {
  cl_command_queue earlier = nullptr;
  {
    const std::scoped_lock lock(queues().mutex);
    if (std::ranges::count(queues().used, queue) == 0 && retain_queue(queue))
      queues().used.push_back(queue);
    if (queues().latest != queue && retain_queue(queue))
      earlier = std::exchange(queues().latest, queue);
  }
  if (earlier != nullptr) release_queue(earlier);
}

void wait(Visit& visit) {
  const std::scoped_lock turn(queues().turn);
  std::vector<cl_command_queue> used;
  if (const std::scoped_lock lock(queues().mutex); true) used.swap(queues().used);
  std::vector<cl_event>& markers = queues().markers;
  for (cl_command_queue queue : used) {
    if (cl_event marker = nullptr; enqueue_marker(queue, 0U, nullptr, &marker) && submit(queue))
      markers.push_back(marker);
  }
  visit.poll([&] {
    std::erase_if(markers,
                  [](cl_event marker) { return is_complete(marker) && runtime::release(marker); });
    return markers.empty();
  });
  // Releasing a queue for the last time may wait for it.
  if (!markers.empty()) return;
  for (cl_command_queue queue : used) release_queue(queue);
}

void flush_cache(Visit& visit) {
  wait(visit);
  cl_command_queue queue = nullptr;
  if (const std::scoped_lock lock(queues().mutex); queues().latest != nullptr)
    retain_queue(queue = queues().latest);
  if (queue == nullptr) return;
  flush(queue, visit);
  release_queue(queue);
}

}  // namespace gputrace::interpose::verify::opencl_work
