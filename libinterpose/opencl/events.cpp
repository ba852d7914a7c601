#include "libinterpose/opencl/events.h"

#include <cstring>
#include <span>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/opencl/device_times.h"
#include "libinterpose/opencl/queues.h"
#include "libinterpose/verify/replay.h"

namespace gputrace::interpose::opencl {
namespace {

using trace::Op;
namespace flag = trace::flag;

/// Its address serves as an event handle in the trace.
struct Callback {
  void (*function)(cl_event, cl_int, void*);
  void* data;
  bool is_for_completion;
};

void write_now(trace::Call call, const Recorder& recorder) {
  call.begin = call.end = now();
  call.flags |= flag::opencl;
  recorder.write(call);
}

void run_callback(cl_event event, cl_int status, void* pending) {
  const Callback callback = *static_cast<Callback*>(pending);
  Recorder::call_back([&] {
    if (const Recorder recorder; recorder && callback.is_for_completion) {
      for (const Op op : {Op::wait_event, Op::destroy_event}) {
        write_now({.object = reinterpret_cast<trace::Handle>(pending), .op = op}, recorder);
      }
    }
    delete static_cast<Callback*>(pending);
    callback.function(event, status, callback.data);
  });
}

cl_int refuse_times() { return CL_PROFILING_INFO_NOT_AVAILABLE; }

}  // namespace

Word wait_for_events(Invocation& invocation, Recorder& recorder) {
  collect_before_wait(recorder);
  trace::Call call{.op = Op::wait_event};
  const Word result = run_timed(invocation, call, recorder);
  if (call.status != CL_SUCCESS && call.status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    return result;
  call.status = CL_SUCCESS;
  for (const trace::Handle event :
       std::span(invocation.pointer<trace::Handle>(1), invocation.integer(0))) {
    call.object = event;
    recorder.write(call);
  }
  collect_after_wait(call, recorder);
  return result;
}

Word event_info(Invocation& invocation, Recorder& recorder) {
  const InfoQuery query = info_query_of(invocation);
  if (query.name == CL_EVENT_REFERENCE_COUNT) return read_reference_count(invocation, recorder);
  const Word result = invocation.run(recorder);
  if (status_in(result) != CL_SUCCESS || query.value == nullptr) return result;
  if (query.name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
      *static_cast<cl_int*>(query.value) <= CL_COMPLETE) {
    write_now({.object = query.object, .op = Op::wait_event, .flags = flag::poll}, recorder);
  }
  return result;
}

Word read_timestamp(Invocation& invocation, Recorder& recorder) {
  const InfoQuery query = info_query_of(invocation);
  if (has_hidden_times(invocation.pointer<_cl_event>(0)))
    invocation.real = reinterpret_cast<void*>(refuse_times);
  if (query.value == nullptr || query.name < CL_PROFILING_COMMAND_QUEUED ||
      query.name > CL_PROFILING_COMMAND_COMPLETE) {
    return invocation.run(recorder);
  }
  trace::Call call{.object = query.object,
                   .op = Op::read_timestamp,
                   .count = std::min<cl_uint>(query.name, CL_PROFILING_COMMAND_END) -
                            CL_PROFILING_COMMAND_QUEUED};
  const Word result = run_timed(invocation, call, recorder);
  if (query.size >= sizeof call.queue) std::memcpy(&call.queue, query.value, sizeof call.queue);
  if (call.status != CL_SUCCESS) call.flags |= flag::poll;
  recorder.write(call);
  if (!verify::replay::is_on() || query.size < sizeof call.queue ||
      !verify::replay::timestamp(invocation.caller, call.status == CL_SUCCESS, call.queue,
                                 recorder))
    return result;
  std::memcpy(query.value, &call.queue, sizeof call.queue);
  return CL_SUCCESS;
}

Word set_callback(Invocation& invocation, Recorder& recorder) {
  constexpr Position function_position = 2;
  constexpr Position data_position = 3;
  Word& function = invocation.arguments[function_position];
  if (function == 0) return invocation.run(recorder);
  const bool is_for_completion = invocation.integer(1) == CL_COMPLETE;
  auto* const pending =
      new (std::nothrow) Callback{reinterpret_cast<decltype(Callback::function)>(function),
                                  invocation.pointer<void>(data_position), is_for_completion};
  if (pending == nullptr) return invocation.run(recorder);
  function = reinterpret_cast<Word>(run_callback);
  invocation.arguments[data_position] = reinterpret_cast<Word>(pending);
  if (is_for_completion) {
    write_now({.queue = invocation.arguments[0],
               .object = reinterpret_cast<trace::Handle>(pending),
               .op = Op::watch_event},
              recorder);
  }
  const Word result = invocation.run(recorder);
  if (status_in(result) != CL_SUCCESS) delete pending;
  return result;
}

}  // namespace gputrace::interpose::opencl
