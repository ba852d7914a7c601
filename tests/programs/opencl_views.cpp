// Prints all that a program can see of its queues and events. gputrace must change none of it.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <unistd.h>

#include "samples/opencl/sample.h"

namespace {

template <class Query, class Object>
void show(const char* what, Query query, Object object, cl_uint name, std::size_t room = 64) {
  std::array<cl_ulong, 8> value{};
  std::size_t size = 0;
  const cl_int status = query(object, name, room, value.data(), &size);
  std::printf("%s: status %d", what, status);
  if (status == CL_SUCCESS)
    std::printf(", size %zu, %lu %lu %lu", size, value[0], value[1], value[2]);
  std::puts("");
}

void show_queue(Sample s, cl_command_queue queue) {
  show("properties", clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  show("list", clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY);
  show("list without room", clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY, 1);

  s.queue = queue;
  cl_event event = nullptr;
  s.launch();
  s.launch(&event);
  clFinish(queue);
  // The runtime lets go of its own references a little later.
  usleep(100'000);
  show("event references", clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
  std::printf("times: status %d\n",
              clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr));
  show("unknown time", clGetEventProfilingInfo, event, 0);
  clReleaseEvent(event);
  show("queue references", clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT);
  clReleaseCommandQueue(queue);
  show("context references", clGetContextInfo, s.context, CL_CONTEXT_REFERENCE_COUNT);
}

}  // namespace

int main() {
  const Sample s(0, 1);
  show_queue(s, s.new_queue(0));
  show_queue(s, s.new_queue(CL_QUEUE_PROFILING_ENABLE));
  show_queue(s, s.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  show_queue(s, clCreateCommandQueueWithProperties(s.context, s.device, nullptr, nullptr));
  show_queue(s, clCreateCommandQueue(s.context, s.device, 0, nullptr));

  cl_int status = CL_SUCCESS;
  clCreateCommandQueue(s.context, s.device, 1U << 20U, &status);
  std::printf("bad properties: status %d\n", status);
  show("no event", clGetEventProfilingInfo, cl_event{}, CL_PROFILING_COMMAND_END);
  std::printf("no queue: status %d\n", clFinish(nullptr));
}
