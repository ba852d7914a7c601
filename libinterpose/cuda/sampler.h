// Stops CUPTI while a launch-bound loop repeats itself, as sampling::Schedule advises. Every call
// is still recorded.
#pragma once

#include "libinterpose/cuda/invocation.h"
#include "trace/collector.h"

namespace gputrace::interpose::cuda::sampler {

/// Until then, and after `stop`, CUPTI records all the time.
void start(const trace::Collector& collector);
/// For when the program takes CUPTI for itself.
void stop();
/// For when the collector gets it back.
void note_resumption();
/// From now on CUPTI is only paused.
void never_detach();
/// For the child of a fork.
void forget_all();

/// These are for trace::CollectorHost.
void measured(std::uint64_t pieces, trace::Nanos busy);
void switched(trace::CuptiState reached);

/// Is held for the length of each intercepted call. CUPTI is neither attached nor detached while
/// another thread holds one.
class Visit {
 public:
  Visit();
  ~Visit();
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  bool is_counted_;
};

/// The trace::flag bits for work that is submitted now.
[[nodiscard]] std::uint16_t flags_of_work();
/// Whether CUPTI's state may be switched at the next submission.
[[nodiscard]] bool may_switch();

/// As sampling::form_of gives it, or zero if it is not known.
std::uint64_t form_of(const Invocation& invocation);

/// Assigns a shape to `work`, whose stack must be set. If may_switch() is true, call it before the
/// work is submitted. It then also sets `work.begin`.
void take_work(trace::Call& work, std::uint64_t form, const Recorder& recorder);
void before_mark(const trace::Call& mark, const Recorder& recorder);
/// It is safe in a signal handler, and inside an allocator.
void before_clock_read(trace::Id place, const Recorder& recorder);
/// CUPTI misses the runtime's calls if it attaches only after a device has been reset and used
/// again.
void after_context_end(const Recorder& recorder);
/// Takes each call that has returned.
void note(const trace::Call& call, trace::Handle context);

}  // namespace gputrace::interpose::cuda::sampler
