#include "libinterpose/cuda/callbacks.h"

#include <new>

#include "libinterpose/cuda/capture.h"
#include "libinterpose/cuda/record.h"

namespace gputrace::interpose::cuda {
namespace {

constexpr Position function_position = 1;
constexpr Position data_position = 2;

/// Its address serves as the mark's event handle in the trace.
struct Callback {
  Word function;
  void* data;
};

Callback arrive(void* pending, CUresult status) {
  const Callback callback = *static_cast<Callback*>(pending);
  if (Recorder recorder; recorder) {
    write_fact({.object = reinterpret_cast<trace::Handle>(pending),
                .op = trace::Op::wait_event,
                .status = static_cast<std::int16_t>(status)},
               recorder);
  }
  delete static_cast<Callback*>(pending);
  return callback;
}

void run_host_function(void* pending) {
  const Callback callback = arrive(pending, CUDA_SUCCESS);
  reinterpret_cast<CUhostFn>(callback.function)(callback.data);
}

void run_stream_callback(CUstream stream, CUresult status, void* pending) {
  const Callback callback = arrive(pending, status);
  reinterpret_cast<CUstreamCallback>(callback.function)(stream, status, callback.data);
}

}  // namespace

CUresult queue_callback(Invocation& invocation, Recorder& recorder) {
  Word& function = invocation.arguments[function_position];
  // A captured callback runs at every launch of its graph, and the program can read it back.
  if (function == 0 || is_capturing(invocation.queue())) return invocation.run(recorder);
  auto* const pending =
      new (std::nothrow) Callback{function, invocation.pointer<void>(data_position)};
  if (pending == nullptr) return invocation.run(recorder);

  function = invocation.entry.meaning == Meaning::host_function
                 ? reinterpret_cast<Word>(run_host_function)
                 : reinterpret_cast<Word>(run_stream_callback);
  invocation.arguments[data_position] = reinterpret_cast<Word>(pending);
  const CUresult result = record(invocation,
                                 {.queue = invocation.queue(),
                                  .object = reinterpret_cast<trace::Handle>(pending),
                                  .op = trace::Op::mark_queue},
                                 recorder);
  if (result != CUDA_SUCCESS) delete pending;
  return result;
}

}  // namespace gputrace::interpose::cuda
