#include "launcher/rules/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "launcher/lines/backward.h"

namespace gputrace {
namespace {

constexpr Words runtime_api{
    .framework = Framework::cuda_runtime,
    .wait_for_stop = "cudaEventSynchronize on the stop event",
    .wait_for_all = "cudaDeviceSynchronize()",
    .record_event = "cudaEventRecord",
    .make_stream_wait = "cudaStreamWaitEvent",
    .with_timing = "without cudaEventDisableTiming",
    .check_launch = "check cudaGetLastError() after each launch",
    .release_event = "cudaEventDestroy",
};

constexpr Words driver_api{
    .framework = Framework::cuda_driver,
    .wait_for_stop = "cuEventSynchronize on the stop event",
    .wait_for_all = "cuCtxSynchronize()",
    .record_event = "cuEventRecord",
    .make_stream_wait = "cuStreamWaitEvent",
    .with_timing = "without CU_EVENT_DISABLE_TIMING",
    .check_launch = "check the result of each launch",
    .release_event = "cuEventDestroy",
};

constexpr Words pytorch{
    .framework = Framework::pytorch,
    .wait_for_stop = "synchronize() on the stop event",
    .wait_for_all = "torch.cuda.synchronize()",
    .record_event = "record()",
    .make_stream_wait = "wait_stream()",
    .with_timing = "with enable_timing=True",
    .check_launch = "do not swallow the exception",
};

constexpr Words opencl{
    .framework = Framework::opencl,
    .wait_for_stop = "clWaitForEvents on the event",
    .wait_for_all = "clFinish on the queue",
    .make_stream_wait = "a wait list",
    .with_timing = "with CL_QUEUE_PROFILING_ENABLE",
    .check_launch = "check the result of each clEnqueue call",
    .release_event = "clReleaseEvent",
    .stream = "queue",
    .stop_event = "event",
};

constexpr Words pyopencl{
    .framework = Framework::opencl,
    .wait_for_stop = "wait() on the event",
    .wait_for_all = "finish() on the queue",
    .make_stream_wait = "wait_for",
    .with_timing = "with properties=command_queue_properties.PROFILING_ENABLE",
    .check_launch = "do not swallow the exception",
    .stream = "queue",
    .stop_event = "event",
};

constexpr Words like_pytorch_but(Framework framework, std::string_view wait_for_all,
                                 std::string_view with_timing) {
  Words words = pytorch;
  words.framework = framework;
  words.wait_for_all = wait_for_all;
  words.make_stream_wait = "an event that the timed stream waits for";
  words.with_timing = with_timing;
  return words;
}

constexpr Words jax =
    like_pytorch_but(Framework::jax, "block_until_ready() on the result", "with timing");
constexpr Words cupy = like_pytorch_but(Framework::cupy, "cupy.cuda.Device().synchronize()",
                                        "without disable_timing=True");
constexpr Words numba =
    like_pytorch_but(Framework::numba, "numba.cuda.synchronize()", "with timing=True");

/// Frameworks are recognized by a part of their package's path. Triton runs on PyTorch's streams.
constexpr std::array<std::pair<std::string_view, const Words*>, 6> frameworks{
    {{"-packages/torch/", &pytorch},
     {"-packages/triton/", &pytorch},
     {"/torchinductor_", &pytorch},
     {"-packages/jax", &jax},
     {"-packages/cupy", &cupy},
     {"-packages/numba", &numba}}};

}  // namespace

const Words& words_for(const Stack& stack, Api api) {
  if (api == Api::opencl) {
    const auto is_in_package = [](const Location& frame) {
      return frame.module->find("/pyopencl/") != std::string::npos;
    };
    return std::ranges::any_of(stack.frames(), is_in_package) ? pyopencl : opencl;
  }
  const bool is_native_caller =
      stack.site().is_user_code() && !stack.site().is_python && stack.site().line > 0;
  for (const Location& frame : stack.frames()) {
    for (const auto& [path, words] : frameworks) {
      if (!is_native_caller && frame.module->find(path) != std::string::npos) return *words;
    }
  }
  const Location& caller = stack.frames().front();
  return caller.is_user_code() && !caller.function.empty() ? driver_api : runtime_api;
}

std::string refer_to(const Location& location, const Location& from) {
  if (location.line > 0 && location.file == from.file) return fmt::format("line {}", location.line);
  return location.label();
}

std::string refer_to(const Work& work, const Location& from) {
  const Location& site = work.stack->site();
  if (site.is_user_code()) return refer_to(site, from);
  return is_in_backward_pass(*work.stack) ? "loss.backward()" : "a library's own thread";
}

const Location* timed_call(const Timer& timer, const Run& run, const Work& work) {
  const StackFrame* const shared = deepest_shared_frames(*run.stop_stack, *work.stack).second;
  if (shared == nullptr) return nullptr;
  for (const StackFrame& frame : std::views::reverse(work.stack->frames())) {
    // A lambda is another function, and may stand in the timer's own line.
    if (frame.depth >= shared->depth && frame.is_user_code() &&
        frame.label() != timer.stop->label())
      return &frame;
  }
  return nullptr;
}

std::string place_for_wait(const Timer& timer, const MeasuredRun& run) {
  const Location& stop = *timer.stop;
  const Work& work = run.escape ? *run.escape->work : run.last_unwaited();
  // A `with` block, a decorated call or a harness starts and stops the timer on one line.
  const bool holds_the_work = timer.start->is_same_line(stop) ||
                              std::ranges::any_of(work.stack->frames(), [&](const Location& frame) {
                                return frame.is_same_line(stop);
                              });
  if (stop.role == Role::harness) return "at the end of the timed code";
  if (!holds_the_work) return "before " + refer_to(stop, stop);
  if (const Location& read = run.stop_stack->site();
      !read.is_same_line(stop) && !run.is_a_harness_loop)
    return fmt::format("before {}, where the clock is read", refer_to(read, stop));
  if (const Location* const call = timed_call(timer, run, work))
    return fmt::format("after {}, inside the timed code", refer_to(*call, stop));
  return fmt::format("at the end of the code that {} times", refer_to(stop, stop));
}

std::string refer_to_read(const Timer& timer, const Run& run) {
  return run.reading->api == Api::opencl ? "reading its times" : refer_to(*timer.stop, *timer.stop);
}

std::string amount_of(Quantity quantity, double count) {
  if (quantity == Quantity::bytes) return size_in_bytes(count);
  if (quantity != Quantity::flops) return fmt::format("{:.6g}", count);
  const double power = std::clamp(std::floor(std::log10(count) / 3), 0.0, 5.0);
  return fmt::format("{} {}FLOP", rounded(count / std::pow(1000, power)),
                     std::array{"", "k", "M", "G", "T", "P"}.at(
                         std::isnan(power) ? 0 : static_cast<std::size_t>(power)));
}

}  // namespace gputrace
