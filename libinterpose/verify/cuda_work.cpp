#include "libinterpose/verify/cuda_work.h"

#include <pthread.h>

#include <algorithm>
#include <map>
#include <vector>

#include "libinterpose/cuda/capture.h"
#include "libinterpose/cuda/driver.h"

namespace gputrace::interpose::verify::cuda_work {
namespace {

namespace driver = cuda::driver;
using driver::Query;
using trace::PlaceOutcome;

constinit Query<CUcontext> push_context("cuCtxPushCurrent_v2");
constinit Query<CUcontext*> pop_context("cuCtxPopCurrent_v2");
constinit Query<CUstream, CUcontext*> context_of_stream("cuStreamGetCtx");
constinit Query<CUevent*, unsigned> create_event("cuEventCreate");
constinit Query<CUevent, CUstream> record_event("cuEventRecord");
constinit Query<CUevent> destroy_event("cuEventDestroy_v2");
constinit Query<CUdeviceptr*, std::size_t> allocate("cuMemAlloc_v2");
constinit Query<CUdeviceptr, unsigned char, std::size_t, CUstream> fill("cuMemsetD8Async");
constinit Real<CUresult(CUevent)> query_event("cuEventQuery", driver::library);
constinit Real<CUresult(CUstream)> query_stream("cuStreamQuery", driver::library);

/// Work that no added wait has yet seen complete.
struct Pending {
  CUcontext context;
  CUstream stream;
  /// The last to submit.
  pthread_t thread;
  /// Counts up, so that a wait can leave out what came after it began.
  std::uint64_t number;
  /// If not null, an event recorded after the work, which is polled in place of the stream.
  CUevent mark = nullptr;
};

struct FlushBuffer {
  CUdeviceptr address = 0;
  std::size_t size = 0;
};

struct Streams {
  std::mutex mutex;
  std::vector<Pending> pending;
  std::uint64_t last_number = 0;
  std::map<CUcontext, FlushBuffer> contexts;
};

Streams& streams() {
  static Streams& only = *new Streams;
  return only;
}

class InContext {
 public:
  explicit InContext(CUcontext context) {
    CUcontext current = nullptr;
    driver::current_context(&current);
    is_pushed_ = current != context && push_context(context);
  }
  ~InContext() {
    if (CUcontext popped = nullptr; is_pushed_) pop_context(&popped);
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;

 private:
  bool is_pushed_;
};

void add_pending(CUcontext context, CUstream stream) {
  const pthread_t self = pthread_self();
  for (Pending& work : streams().pending) {
    if (work.stream != stream || work.context != context || work.mark != nullptr ||
        (stream == CU_STREAM_PER_THREAD && work.thread != self))
      continue;
    work.thread = self;
    return;
  }
  streams().pending.push_back({context, stream, self, ++streams().last_number});
  streams().contexts.try_emplace(context);
}

/// Another thread's default stream has no handle here, so the event goes in the legacy stream,
/// which waits for it.
bool place_mark(Pending& work) {
  return create_event(&work.mark, CU_EVENT_DISABLE_TIMING) &&
         record_event(work.mark,
                      work.stream == CU_STREAM_PER_THREAD ? CU_STREAM_LEGACY : work.stream);
}

/// An error ends the wait too. A stream that another thread feeds may never be idle, so it gets a
/// mark.
bool has_ended(Pending& work) {
  const InContext entered(work.context);
  if (work.mark == nullptr && work.thread == pthread_self())
    return query_stream.get()(work.stream) != CUDA_ERROR_NOT_READY;
  if (work.mark == nullptr && !place_mark(work)) return true;
  if (query_event.get()(work.mark) == CUDA_ERROR_NOT_READY) return false;
  destroy_event(work.mark);
  return true;
}

/// Runs `action` unless a capture is open, which any query or allocation may break.
bool outside_capture(Visit& visit, const auto& action) {
  const std::scoped_lock lock(streams().mutex);
  if (!cuda::is_any_capture_open()) return action();
  visit.outcome = PlaceOutcome::under_capture;
  return true;
}

/// Work keeps running after its stream is destroyed, so an event is recorded to track it.
void outlive(CUstream stream) {
  const std::scoped_lock lock(streams().mutex);
  std::erase_if(streams().pending, [&](Pending& work) {
    if (work.stream != stream || work.mark != nullptr) return false;
    const InContext entered(work.context);
    return cuda::is_any_capture_open() || !place_mark(work);
  });
}

/// Overwrites twice as much memory as the current context's L2 holds.
void flush(FlushBuffer& buffer, CUstream stream, Visit& visit) {
  CUdevice device = 0;
  if (int size = 0; buffer.address == 0 && driver::current_device(&device) &&
                    driver::device_attribute(&size, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device)) {
    buffer.size = 2 * static_cast<std::size_t>(size);
    allocate(&buffer.address, buffer.size);
  }
  if (buffer.address == 0 || !fill(buffer.address, 0, buffer.size, stream))
    visit.outcome = PlaceOutcome::failed;
}

/// A stream that was idle is left idle, and a busy one busy, so that the timer holds as much launch
/// latency as it would have.
void flush_before_event(CUstream stream, Visit& visit) {
  const auto is_idle = [&] { return query_stream.get()(stream) != CUDA_ERROR_NOT_READY; };
  const bool was_idle = outside_capture(visit, [&] {
    const bool before = is_idle();
    CUcontext context = nullptr;
    if (!context_of_stream(stream, &context)) driver::current_context(&context);
    const InContext entered(context);
    flush(streams().contexts[context], stream, visit);
    return before;
  });
  if (was_idle) visit.poll([&] { return outside_capture(visit, is_idle); });
}

void wait_for_event(CUevent event, Visit& visit) {
  visit.poll([&] {
    return outside_capture(visit, [&] { return query_event.get()(event) != CUDA_ERROR_NOT_READY; });
  });
}

}  // namespace

void before_call(const cuda::Invocation& invocation, const Recorder& recorder) {
  using cuda::Meaning;
  const cuda::Entry& entry = invocation.entry;
  if (entry.meaning == Meaning::destroy_stream) {
    outlive(invocation.pointer<CUstream_st>(entry.stream));
  } else if (entry.meaning == Meaning::record_event) {
    if (Visit visit(invocation.caller, recorder); visit)
      flush_before_event(reinterpret_cast<CUstream>(invocation.queue()), visit);
  } else if (entry.meaning == Meaning::elapsed_time) {
    if (Visit visit(invocation.caller, recorder); visit) {
      wait_for_event(invocation.pointer<CUevent_st>(entry.stream), visit);
      wait_for_event(invocation.pointer<CUevent_st>(entry.object), visit);
    }
  } else if (entry.meaning == Meaning::poll_event) {
    // PyTorch's elapsed_time queries both events, and raises an error if either has not fired.
    if (Visit visit(invocation.caller, recorder); visit) {
      wait(visit);
      wait_for_event(invocation.pointer<CUevent_st>(entry.object), visit);
    }
  }
}

void after_call(const trace::Call& call, CUcontext context) {
  if (!trace::is_submission(call) || (call.flags & trace::flag::captured) != 0) return;
  const std::scoped_lock lock(streams().mutex);
  add_pending(context, reinterpret_cast<CUstream>(call.queue));
}

void forget(trace::Handle context) {
  if (!has_plan) return;
  auto* const ending = reinterpret_cast<CUcontext>(context);
  const std::scoped_lock lock(streams().mutex);
  std::erase_if(streams().pending, [&](const Pending& work) { return work.context == ending; });
  streams().contexts.erase(ending);
}

std::unique_lock<std::mutex> hold_polls() {
  return has_plan ? std::unique_lock(streams().mutex) : std::unique_lock<std::mutex>();
}

void wait(Visit& visit) {
  std::uint64_t last = 0;
  if (const std::scoped_lock lock(streams().mutex); true) last = streams().last_number;
  const auto is_awaited = [&](const Pending& work) { return work.number <= last; };
  const auto all_have_ended = [&] {
    std::erase_if(streams().pending,
                  [&](Pending& work) { return is_awaited(work) && has_ended(work); });
    return std::ranges::none_of(streams().pending, is_awaited);
  };
  visit.poll([&] { return outside_capture(visit, all_have_ended); });
}

void flush_caches(Visit& visit) {
  // Work that is still running on another stream would warm the cache again.
  wait(visit);
  outside_capture(visit, [&] {
    for (auto& [context, buffer] : streams().contexts) {
      const InContext entered(context);
      flush(buffer, CU_STREAM_LEGACY, visit);
      add_pending(context, CU_STREAM_LEGACY);
    }
    return true;
  });
}

}  // namespace gputrace::interpose::verify::cuda_work
