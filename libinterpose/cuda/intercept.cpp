// Translates each meaning in the table of entry points into the trace's vocabulary.
#include <span>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/callbacks.h"
#include "libinterpose/cuda/capture.h"
#include "libinterpose/cuda/collector_link.h"
#include "libinterpose/cuda/cupti_sharing.h"
#include "libinterpose/cuda/early_warning.h"
#include "libinterpose/cuda/graphs.h"
#include "libinterpose/cuda/lifetime.h"
#include "libinterpose/cuda/memory.h"
#include "libinterpose/cuda/record.h"
#include "libinterpose/cuda/routing.h"
#include "libinterpose/cuda/sampler.h"
#include "libinterpose/process.h"
#include "libinterpose/verify/cuda_work.h"
#include "libinterpose/verify/launches.h"
#include "libinterpose/verify/replay.h"
#include "libinterpose/window.h"
#include "trace/cuda_status.h"

namespace gputrace::interpose::cuda {
namespace {

using trace::Call;
using trace::Op;
namespace flag = trace::flag;

/// A call whose handles are the arguments as they stand.
Call plain(const Invocation& invocation, Op op, std::uint16_t flags = 0) {
  const Position green = invocation.entry.green;
  return {.queue = green != absent ? context_of_green(invocation.pointer<void>(green))
                                   : invocation.word_or_zero(invocation.entry.stream),
          .object = invocation.word_or_zero(invocation.entry.object),
          .op = op,
          .flags = flags};
}

/// A call that acts on a stream.
Call queued(const Invocation& invocation, Op op, std::uint16_t flags = 0) {
  Call call = plain(invocation, op, flags);
  call.queue = invocation.queue();
  if (is_capturing(call.queue)) call.flags = flag::captured;
  return call;
}

Call configured_launch(const Invocation& invocation) {
  const auto* const config = invocation.pointer<const CUlaunchConfig>(0);
  const trace::Handle queue =
      invocation.queue(config != nullptr ? reinterpret_cast<Word>(config->hStream) : 0);
  return {.queue = queue,
          .op = Op::kernel,
          .flags = is_capturing(queue) ? flag::captured : std::uint16_t{}};
}

[[gnu::always_inline]] inline CUresult launch(const Invocation& invocation, const Call& call,
                                              Recorder& recorder) {
  return verify::has_planned_launches && call.flags != flag::captured
             ? verify::inspect_launch(invocation, call, recorder)
             : record(invocation, call, recorder);
}

/// Records the creation of the handle that the first argument receives.
CUresult create(const Invocation& invocation, Op op, unsigned api_flag, std::uint16_t trace_flag,
                Recorder& recorder) {
  Call call{.op = op};
  const CUresult result = run_timed(invocation, call, recorder);
  if (result != CUDA_SUCCESS) return result;
  call.begin = call.end;  // Another thread may have been destroying the same handle until now.
  call.queue = call.object = *invocation.pointer<trace::Handle>(0);
  if (const Position green = invocation.entry.green; green != absent)
    call.object = context_of_green(invocation.pointer<void>(green));
  call.holder = trace::holder_at(invocation.arguments[0]);
  if ((invocation.integer(invocation.entry.flags) & api_flag) != 0) call.flags = trace_flag;
  write(call, recorder);
  return result;
}

/// Each write and each wait is recorded as if it had been a call of its own.
CUresult batch_of_values(const Invocation& invocation, Recorder& recorder) {
  Call call = queued(invocation, Op::queue_waits);
  const CUresult result = run_timed(invocation, call, recorder);
  if (result != CUDA_SUCCESS) return result;
  for (const CUstreamBatchMemOpParams& step :
       std::span(invocation.pointer<const CUstreamBatchMemOpParams>(2), invocation.integer(1))) {
    const bool waits = step.operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ||
                       step.operation == CU_STREAM_MEM_OP_WAIT_VALUE_64;
    const bool writes = step.operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 ||
                        step.operation == CU_STREAM_MEM_OP_WRITE_VALUE_64;
    if (!waits && !writes) continue;
    call.op = waits ? Op::queue_waits : Op::mark_queue;
    call.object = waits ? step.waitValue.address : step.writeValue.address;
    write(call, recorder);
  }
  return result;
}

/// It is ordered against all work of the current context, the target's and the source's.
CUresult copy_between_contexts(const Invocation& invocation, Recorder& recorder) {
  Call call = queued(invocation, Op::copy);
  const CUresult result = run_timed(invocation, call, recorder);
  if (result == CUDA_SUCCESS && call.flags != flag::captured) {
    std::array<trace::Handle, 3> contexts{0, invocation.arguments[1], invocation.arguments[3]};
    if (invocation.entry.meaning == Meaning::copy_3d_peer) {
      const auto& copy = *invocation.pointer<const CUDA_MEMCPY3D_PEER>(0);
      contexts = {0, reinterpret_cast<Word>(copy.dstContext),
                  reinterpret_cast<Word>(copy.srcContext)};
    }
    for (const trace::Handle context : contexts) {
      Call peer{.begin = call.begin, .end = call.begin, .object = context, .op = Op::peer_context};
      write(peer, recorder);
    }
  }
  write(call, recorder);
  return result;
}

CUresult elapsed_time(const Invocation& invocation, Recorder& recorder) {
  Call call = plain(invocation, Op::read_interval);
  const CUresult result = run_timed(invocation, call, recorder);
  auto* const given = invocation.pointer<float>(0);
  if (given != nullptr) call.milliseconds = *given;
  if (result != CUDA_SUCCESS) call.flags = flag::poll;
  write(call, recorder);
  early_warning::interval_read(call, invocation.caller);
  const bool is_replayed =
      verify::replay::is_on() && given != nullptr &&
      verify::replay::interval(invocation.caller, result == CUDA_SUCCESS, *given, recorder);
  return is_replayed ? CUDA_SUCCESS : result;
}

/// The runtime asks for a kernel once. If that fails, its launches never reach the driver.
CUresult load_kernel(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = do_overhead(invocation, recorder);
  if (!trace::cuda_status::is_unloadable(result)) return result;
  const Position position = invocation.entry.object;
  const char* const name = position != absent ? invocation.pointer<const char>(position) : nullptr;
  write_fact({.stack = recorder.stack(invocation.caller),
              .object = name != nullptr ? recorder->writer.text(name) : 0,
              .op = Op::load_failed,
              .status = static_cast<std::int16_t>(result)},
             recorder);
  return result;
}

/// PTX is text, and the other kinds of image start with binary headers.
CUresult load_image(const Invocation& invocation, Recorder& recorder) {
  const trace::Nanos begin = now();
  const CUresult result = invocation.run(recorder);
  const bool is_ptx = result == CUDA_SUCCESS &&
                      std::string_view("/. \t\r\n").find(*invocation.pointer<const char>(1)) !=
                          std::string_view::npos;
  write_overhead(is_ptx ? OverheadKind::jit : OverheadKind::module, begin, invocation, recorder);
  return result;
}

CUresult allocate_managed(const Invocation& invocation, Recorder& recorder) {
  const trace::Nanos begin = now();
  watch_managed_memory();
  write_overhead(OverheadKind::stall, begin, invocation, recorder);
  return do_overhead(invocation, recorder);
}

CUresult get_proc_address(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = invocation.run(recorder);
  if (result == CUDA_SUCCESS) {
    void*& function = *invocation.pointer<void*>(1);
    function = route(invocation.pointer<const char>(0), function);
  }
  return result;
}

}  // namespace

Word intercept(const Hook& hook, const Word* frame, const Word* registers) {
  const CallSite caller = call_site_of(frame, frame + 2);
  Invocation invocation{{hook.target, caller, arguments_of(caller, registers)},
                        *static_cast<const Entry*>(hook.subject)};
  const sampler::Visit visit;
  if (invocation.entry.is_cupti()) return share_cupti(invocation);
  const Meaning meaning = invocation.entry.meaning;
  if (meaning == Meaning::start_driver) note_start();
  // Detaching is not known to be safe while graphs exist.
  if (meaning == Meaning::change_capture || meaning == Meaning::instantiate_graph)
    sampler::never_detach();
  if (meaning == Meaning::start_profiler || meaning == Meaning::stop_profiler)
    window::set_profiler_running(meaning == Meaning::start_profiler);
  Recorder recorder;
  if (!recorder) {
    explain_missing_trace();
    return invocation.run(recorder);
  }
  if (invocation.entry.submits() || meaning == Meaning::record_event ||
      meaning == Meaning::start_profiler) {
    if (take_cupti_if_free()) sampler::note_resumption();
    follow_window(recorder);
  }
  if (verify::has_plan) verify::cuda_work::before_call(invocation, recorder);
  const auto record_plain = [&](Op op, std::uint16_t flags = 0) {
    return record(invocation, plain(invocation, op, flags), recorder);
  };
  const auto record_queued = [&](Op op, std::uint16_t flags = 0) {
    return record(invocation, queued(invocation, op, flags), recorder);
  };

  switch (meaning) {
    case Meaning::start_driver:
      return start_driver(invocation, recorder);
    case Meaning::get_proc_address:
      return get_proc_address(invocation, recorder);
    case Meaning::retain_primary:
      return retain_primary(invocation, recorder);
    case Meaning::create_context:
      return create_context(invocation, recorder);
    case Meaning::create_green_context:
      return create_green_context(invocation, recorder);
    case Meaning::release_primary:
    case Meaning::reset_primary:
      return end_primary(invocation, recorder);
    case Meaning::destroy_context:
      return destroy_context(invocation, invocation.arguments[0], recorder);
    case Meaning::create_stream:
      return create(invocation, Op::create_queue, CU_STREAM_NON_BLOCKING, flag::independent,
                    recorder);
    case Meaning::destroy_stream:
      return record_plain(Op::destroy_queue);
    case Meaning::change_capture:
      return change_capture(invocation, recorder);
    case Meaning::create_event:
      return create(invocation, Op::create_event, CU_EVENT_DISABLE_TIMING, flag::untimed, recorder);
    case Meaning::destroy_event:
      early_warning::event_replaced(invocation.arguments[invocation.entry.object]);
      return record_plain(Op::destroy_event);
    case Meaning::record_event:
      early_warning::event_replaced(invocation.arguments[invocation.entry.object]);
      return record_queued(Op::mark_queue);
    case Meaning::record_context_event:
      early_warning::event_replaced(invocation.arguments[invocation.entry.object]);
      return record_plain(Op::mark_context);
    case Meaning::elapsed_time:
      return elapsed_time(invocation, recorder);
    case Meaning::stream_waits:
      return record_queued(Op::queue_waits);
    case Meaning::context_waits:
      return record_plain(Op::context_waits);
    case Meaning::batch_of_values:
      return batch_of_values(invocation, recorder);
    case Meaning::wait_context:
      return record_plain(Op::wait_context);
    case Meaning::wait_stream:
      return record_queued(Op::wait_queue);
    case Meaning::poll_stream:
      return record_queued(Op::wait_queue, flag::poll);
    case Meaning::wait_event:
      return record_plain(Op::wait_event);
    case Meaning::poll_event:
      return record_plain(Op::wait_event, flag::poll);
    case Meaning::free_memory:
      return free_waits(invocation.arguments[0]) ? record_plain(Op::wait_context, flag::frees)
                                                 : do_overhead(invocation, recorder);
    case Meaning::host_function:
    case Meaning::stream_callback:
      return queue_callback(invocation, recorder);
    case Meaning::launch:
      return launch(invocation, queued(invocation, Op::kernel), recorder);
    case Meaning::launch_configured:
      return launch(invocation, configured_launch(invocation), recorder);
    case Meaning::load_kernel:
      return load_kernel(invocation, recorder);
    case Meaning::load_image:
      return load_image(invocation, recorder);
    case Meaning::allocate_managed:
      return allocate_managed(invocation, recorder);
    case Meaning::overhead:
      return do_overhead(invocation, recorder);
    case Meaning::launch_graph:
      return record_queued(Op::launch_graph);
    case Meaning::instantiate_graph:
    case Meaning::update_graph:
      return define_graph(invocation, recorder);
    case Meaning::set_recorded_event:
    case Meaning::set_awaited_event:
    case Meaning::set_child_graph:
    case Meaning::set_node:
      return change_node(invocation, recorder);
    case Meaning::destroy_graph:
      return record_plain(Op::destroy_graph);
    case Meaning::copy_peer:
    case Meaning::copy_3d_peer:
      return copy_between_contexts(invocation, recorder);
    case Meaning::copy:
    case Meaning::copy_2d:
    case Meaning::copy_3d:
      return record_queued(Op::copy, copy_waits(invocation));
    case Meaning::memset:
      return record_queued(Op::memset, memset_waits(invocation));
    case Meaning::other_work:
      return record_queued(Op::other_work);
    default:
      return invocation.run(recorder);
  }
}

}  // namespace gputrace::interpose::cuda
