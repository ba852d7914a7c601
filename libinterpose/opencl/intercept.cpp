// Translates each meaning in the table of entry points into the trace's vocabulary.
#include "libinterpose/clocks/clock.h"
#include "libinterpose/opencl/commands.h"
#include "libinterpose/opencl/device_times.h"
#include "libinterpose/opencl/events.h"
#include "libinterpose/opencl/queues.h"
#include "libinterpose/opencl/routing.h"
#include "libinterpose/process.h"
#include "libinterpose/verify/opencl_work.h"

namespace gputrace::interpose::opencl {
namespace {

using trace::Op;

Word do_overhead(Invocation& invocation, Recorder& recorder) {
  trace::Call call{.op = Op::overhead,
                   .count = static_cast<std::uint32_t>(invocation.entry.overhead)};
  const Word result = run_timed(invocation, call, recorder);
  if (call.status != CL_SUCCESS && invocation.entry.overhead == trace::OverheadKind::jit)
    call.op = Op::load_failed;
  recorder.write(call);
  return result;
}

Word list_platforms(Invocation& invocation, Recorder& recorder) {
  const Word result = do_overhead(invocation, recorder);
  const cl_int status = status_in(result);
  const cl_uint* const count = invocation.pointer<cl_uint>(2);
  const bool is_empty =
      status == CL_SUCCESS ? count != nullptr && *count == 0 : status != CL_INVALID_VALUE;
  recorder->writer.notice(
      is_empty ? trace::NoticeKind::no_platform : trace::NoticeKind::opencl_found, status);
  return result;
}

Word find_extension(const Invocation& invocation, Recorder& recorder) {
  auto* const function = reinterpret_cast<void*>(invocation.run(recorder));
  const char* const name = invocation.pointer<const char>(invocation.entry.text);
  return reinterpret_cast<Word>(name != nullptr ? route(name, function) : function);
}

Word finish(Invocation& invocation, Recorder& recorder) {
  collect_before_wait(recorder);
  trace::Call call{.queue = invocation.arguments[0], .op = Op::wait_queue};
  const Word result = run_timed(invocation, call, recorder);
  recorder.write(call);
  collect_after_wait(call, recorder);
  return result;
}

Word create_user_event(Invocation& invocation, Recorder& recorder) {
  trace::Call call{.op = Op::create_event};
  call.object = run_timed(invocation, call, recorder);
  call.begin = call.end;  // Another thread may have been releasing the same handle until now.
  recorder.write(call);
  return call.object;
}

Word count_reference(const Invocation& invocation, Op op, Recorder& recorder) {
  const trace::Nanos time = now();
  recorder.write({.begin = time,
                  .end = time,
                  .object = invocation.arguments[0],
                  .op = op,
                  .flags = trace::flag::opencl});
  return invocation.run(recorder);
}

}  // namespace

Word run_timed(Invocation& invocation, trace::Call& call, Recorder& recorder) {
  const Position error = invocation.entry.error;
  cl_int own_status = CL_SUCCESS;
  const bool is_lent = error != absent && invocation.arguments[error] == 0;
  if (is_lent) invocation.arguments[error] = reinterpret_cast<Word>(&own_status);
  if (call.stack == 0) call.stack = recorder.stack(invocation.caller);
  call.flags |= trace::flag::opencl;
  if (call.begin == 0) call.begin = now();
  const Word result = invocation.run(recorder);
  call.end = now();
  call.status = static_cast<std::int16_t>(error != absent ? *invocation.pointer<cl_int>(error)
                                                          : status_in(result));
  if (is_lent) invocation.arguments[error] = 0;
  return result;
}

Word intercept(Invocation& invocation) {
  Recorder recorder;
  if (!recorder) {
    explain_missing_trace();
    return invocation.run(recorder);
  }
  if (verify::has_plan) verify::opencl_work::before_call(invocation, recorder);
  switch (invocation.entry.meaning) {
    case Meaning::list_platforms:
      return list_platforms(invocation, recorder);
    case Meaning::find_extension:
      return find_extension(invocation, recorder);
    case Meaning::overhead:
      return do_overhead(invocation, recorder);
    case Meaning::create_queue_by_bits:
    case Meaning::create_queue_by_list:
      return create_queue(invocation, recorder);
    case Meaning::queue_info:
      return queue_info(invocation, recorder);
    case Meaning::context_info:
      if (info_query_of(invocation).name == CL_CONTEXT_REFERENCE_COUNT)
        collect_all_device_times(recorder);
      return invocation.run(recorder);
    case Meaning::release_owner:
      collect_ended_commands(recorder);
      return invocation.run(recorder);
    case Meaning::wait_queue:
      return finish(invocation, recorder);
    case Meaning::create_user_event:
      return create_user_event(invocation, recorder);
    case Meaning::retain_event:
      return count_reference(invocation, Op::retain_event, recorder);
    case Meaning::release_event:
      return count_reference(invocation, Op::destroy_event, recorder);
    case Meaning::wait_events:
      return wait_for_events(invocation, recorder);
    case Meaning::event_info:
      return event_info(invocation, recorder);
    case Meaning::read_timestamp:
      return read_timestamp(invocation, recorder);
    case Meaning::set_callback:
      return set_callback(invocation, recorder);
    default:
      return enqueue(invocation, recorder);
  }
}

}  // namespace gputrace::interpose::opencl
