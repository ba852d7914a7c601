#include "libinterpose/opencl/commands.h"

#include <numeric>
#include <span>
#include <string>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/opencl/device_times.h"
#include "libinterpose/opencl/queues.h"
#include "libinterpose/opencl/runtime.h"
#include "libinterpose/opencl/sampler.h"
#include "libinterpose/sampling/repeats.h"
#include "libinterpose/verify/opencl_work.h"

namespace gputrace::interpose::opencl {
namespace {

using trace::Op;
namespace flag = trace::flag;

std::atomic<std::uint32_t> last_command = 0;

Op op_of(Meaning meaning) {
  if (meaning == Meaning::kernel) return Op::kernel;
  if (meaning == Meaning::fill) return Op::memset;
  return meaning == Meaning::copy || meaning == Meaning::host_copy ? Op::copy : Op::mark_queue;
}

trace::ActivityKind kind_of(Op op) {
  if (op == Op::kernel) return trace::ActivityKind::kernel;
  return op == Op::copy ? trace::ActivityKind::copy : trace::ActivityKind::memset;
}

trace::Id name_of(const Invocation& invocation, Recorder& recorder) {
  const auto id_of = [&](const char* text) {
    return recorder->stacks.text_id(text, recorder->writer);
  };
  if (invocation.entry.work != nullptr) return id_of(invocation.entry.work);
  const auto ask = [&](std::size_t size, char* name, std::size_t* needed) {
    return runtime::kernel_info(invocation.pointer<_cl_kernel>(1),
                                cl_kernel_info{CL_KERNEL_FUNCTION_NAME}, size, name, needed);
  };
  if (std::array<char, 256> name{}; ask(name.size(), name.data(), nullptr))
    return id_of(name.data());
  std::size_t size = 0;
  ask(0, nullptr, &size);
  std::string name(size, '\0');
  ask(size, name.data(), nullptr);
  return id_of(name.c_str());
}

/// A kernel's work-items, or a transfer's bytes. Zero if it is unknown.
std::uint32_t size_of(const Invocation& invocation) {
  const auto product = [&](unsigned position, std::uint32_t count) {
    const auto* const sizes =
        invocation.pointer<const std::size_t>(static_cast<Position>(position));
    return sizes != nullptr && count <= 3
               ? trace::saturated(
                     std::reduce(sizes, sizes + count, std::size_t{1}, std::multiplies()))
               : 0;
  };
  const Entry& entry = invocation.entry;
  if (entry.region != absent) return product(entry.region, 3);
  return entry.dimensions != absent
             ? product(entry.dimensions + 2U, invocation.integer(entry.dimensions))
             : trace::saturated(invocation.word_or_zero(entry.bytes));
}

std::span<const trace::Handle> wait_list_of(const Invocation& invocation) {
  const Position count = invocation.entry.wait_count;
  if (count == absent || invocation.arguments[count + 1U] == 0) return {};
  return {invocation.pointer<trace::Handle>(count + 1), invocation.integer(count)};
}

trace::Call describe(const Invocation& invocation) {
  const Entry& entry = invocation.entry;
  trace::Call call{.queue = invocation.arguments[0], .op = op_of(entry.meaning)};
  if (entry.blocking != absent && invocation.integer(entry.blocking) != 0)
    call.flags |= flag::blocking;
  if (entry.meaning == Meaning::barrier) call.flags |= flag::precedes_all;
  if ((entry.meaning == Meaning::marker || entry.meaning == Meaning::barrier) &&
      wait_list_of(invocation).empty()) {
    call.flags |= flag::follows_all;
  }
  return call;
}

}  // namespace

Word enqueue(Invocation& invocation, Recorder& recorder) {
  const Entry& entry = invocation.entry;
  trace::Call call = describe(invocation);
  const QueueFacts queue = facts_of(call.queue);

  const bool is_blocking = (call.flags & flag::blocking) != 0;

  auto* const programs_event = reinterpret_cast<cl_event*>(invocation.word_or_zero(entry.event));
  call.holder = trace::holder_at(reinterpret_cast<Word>(programs_event));
  bool is_measured = queue.is_measured && recorder.is_in_window() && call.op != Op::mark_queue;
  // If the program asks for an event, it is made anyway, so sampling would save nothing.
  if (is_measured && programs_event == nullptr && call.op == Op::kernel) {
    const std::uint64_t form = sampling::form_of(invocation.arguments[1], size_of(invocation));
    call.stack = recorder.launch_stack(invocation.caller, form);
    call.begin = now();
    is_measured = sampler::take_command(call, form);
    if (!is_measured) call.flags |= flag::unsampled;
  }
  cl_event event = nullptr;
  if (is_measured && programs_event == nullptr)
    invocation.arguments[entry.event] = reinterpret_cast<Word>(&event);
  // A program may pass one variable as both the wait list and the new event.
  const auto wait_list = wait_list_of(invocation);
  const trace::Handle overwritten = !wait_list.empty() && programs_event != nullptr
                                        ? *reinterpret_cast<trace::Handle*>(programs_event)
                                        : 0;

  if (is_blocking) collect_before_wait(recorder);
  const Word result = run_timed(invocation, call, recorder);
  if (call.status != CL_SUCCESS) {
    if (event != nullptr) runtime::release(event);
    if (programs_event == nullptr) call.holder = 0;
    call.object = recorder->stacks.text_id(entry.name, recorder->writer);
    recorder.write(call);
    return result;
  }

  if (verify::has_plan)
    verify::opencl_work::after_command(invocation.pointer<_cl_command_queue>(0));
  for (const trace::Handle& awaited : wait_list) {
    const bool is_overwritten = &awaited == reinterpret_cast<trace::Handle*>(programs_event);
    recorder.write({.begin = call.begin,
                    .end = call.begin,
                    .object = is_overwritten ? overwritten : awaited,
                    .op = Op::queue_waits,
                    .flags = flag::opencl});
  }
  if (programs_event != nullptr) {
    event = *programs_event;
    call.object = reinterpret_cast<trace::Handle>(event);
  }
  call.count = is_measured ? ++last_command : 0;
  recorder.write(call);
  if (is_measured && (programs_event == nullptr || runtime::retain(event))) {
    hold({.event = event,
          .record = {.command = call.count,
                     .name = name_of(invocation, recorder),
                     .device = queue.device,
                     .kind = kind_of(call.op),
                     .size = size_of(invocation)},
          .uses_program_memory = entry.meaning == Meaning::host_copy},
         recorder);
  }
  if (is_blocking) collect_after_wait(call, recorder);
  return result;
}

}  // namespace gputrace::interpose::opencl
