#include "libinterpose/cuda/lifetime.h"

#include "libinterpose/cuda/collector_link.h"
#include "libinterpose/cuda/record.h"
#include "libinterpose/stack/python.h"

namespace gputrace::interpose::cuda {
namespace {

struct Primary {
  std::atomic<trace::Handle> context;
  std::atomic<int> references;
};

Primary& primary_of(std::uint32_t device) {
  static constinit std::array<Primary, 256> primaries{};
  return primaries[device % primaries.size()];
}

}  // namespace

CUresult start_driver(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = invocation.run(recorder);
  static std::atomic<int> last_result = -1;
  if (last_result.exchange(result) != result) {
    recorder->writer.notice(trace::NoticeKind::driver_started, result);
    if (const char* const version = python::find_interpreter()) {
      recorder->writer.notice(trace::NoticeKind::unknown_python, 0, version);
    }
  }
  if (result == CUDA_SUCCESS) start_collector(recorder);
  return result;
}

CUresult retain_primary(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = invocation.run(recorder);
  if (result == CUDA_SUCCESS) {
    Primary& primary = primary_of(invocation.integer(1));
    primary.context = *invocation.pointer<trace::Handle>(0);
    ++primary.references;
  }
  return result;
}

CUresult end_primary(const Invocation& invocation, Recorder& recorder) {
  Primary& primary = primary_of(invocation.integer(0));
  bool ends = primary.references > 0;
  if (ends && invocation.entry.meaning == Meaning::release_primary)
    ends = --primary.references == 0;
  return ends ? destroy_context(invocation, primary.context, recorder) : invocation.run(recorder);
}

CUresult destroy_context(const Invocation& invocation, trace::Handle context, Recorder& recorder) {
  drain_collector();
  return record(invocation, {.object = context, .op = trace::Op::destroy_context}, recorder);
}

}  // namespace gputrace::interpose::cuda
