#include "libinterpose/cuda/sampler.h"

#include <sched.h>

#include <memory>
#include <mutex>
#include <span>

#include "libinterpose/brief_lock.h"
#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/capture.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/process.h"
#include "libinterpose/sampling/backlog.h"
#include "libinterpose/sampling/schedule.h"
#include "libinterpose/verify/plan.h"
#include "libinterpose/window.h"

namespace gputrace::interpose::cuda::sampler {
namespace {

using trace::CuptiState;
using trace::Nanos;

/// A clock may be read under a lock that CUPTI needs, so a thread does not wait for ever.
constexpr Nanos longest_switch = 200'000'000;
constexpr Nanos longest_wait_to_enter = 5'000'000'000;
/// How long to wait for a loop's short kernels to finish, and how often to try that.
constexpr Nanos longest_settling = 1'000'000;
constexpr Nanos settling_period = 200'000'000;

struct Sampler {
  std::atomic<const trace::Collector*> collector = nullptr;
  std::atomic<CuptiState> state = CuptiState::recording;
  /// It differs from `state` while the collector's thread is switching.
  std::atomic<CuptiState> wanted = CuptiState::recording;
  std::atomic<unsigned> switches = 0;
  std::atomic<bool> may_detach = true;
  std::atomic<bool> may_pause = false;
  std::atomic<bool> is_settled = false;
  /// The Visit objects that exist now, and the threads that have ever made one.
  std::atomic<int> visits = 0;
  std::atomic<int> visitors = 0;

  /// Guards the rest. It is never held while a thread waits or allocates.
  BriefLock mutex;
  sampling::Schedule schedule;
  sampling::Backlog backlog;
  KeyTable<bool> is_untimed;
  Nanos next_settling = 0;
};

constinit Sampler self;

struct ThisThread {
  bool has_visited = false;
  int visits = 0;
  /// How many switches there had been at its last measured work.
  unsigned switches = 0;
  /// The stacks of the last clock reads that were given to the schedule, each with its epoch.
  std::array<std::pair<trace::Id, std::uint64_t>, 8> reads{};
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThisThread this_thread;

/// Timers may start before CUDA does, so reads are followed from the beginning.
bool is_wanted() {
  return !measures_every_kernel() && !is_order_only() && !window::is_limited && !verify::has_plan;
}

bool is_on() { return self.collector.load(std::memory_order_relaxed) != nullptr; }

bool is_recording() {
  return !is_on() || (self.state == CuptiState::recording && self.wanted == CuptiState::recording);
}

bool is_attaching_or_detaching() {
  return (self.wanted == CuptiState::detached) != (self.state == CuptiState::detached);
}

template <class Condition>
bool wait_until(Nanos patience, const Condition& holds) {
  for (const Nanos limit = now() + patience; !holds(); sched_yield()) {
    if (now() > limit) return false;
  }
  return true;
}

/// Each thread has a default stream of its own, under one handle.
trace::Handle own_default_queue() { return reinterpret_cast<trace::Handle>(&this_thread); }

/// Asks the driver whether the work that the program has not waited for ends by itself.
bool backlog_ends(std::unique_lock<BriefLock>& lock, Nanos time) {
  if (time < self.next_settling || !self.backlog.is_known()) return false;
  self.next_settling = time + settling_period;
  CUcontext current = nullptr;
  std::array<sampling::Backlog::Queue, 4> copied;
  const auto all = self.backlog.queues();
  if (all.size() > copied.size() || self.visitors != 1) return false;
  std::ranges::copy(all, copied.begin());
  lock.unlock();
  driver::current_context(&current);
  const auto ends = [&](const sampling::Backlog::Queue& queue) {
    const trace::Handle stream =
        queue.handle == own_default_queue() ? trace::per_thread_queue : queue.handle;
    return queue.context == reinterpret_cast<trace::Handle>(current) && stream != 0 &&
           wait_until(longest_settling,
                      [&] { return driver::is_idle(reinterpret_cast<CUstream>(stream)); });
  };
  const bool has_ended = std::ranges::all_of(std::span(copied).first(all.size()), ends);
  lock.lock();
  return has_ended && self.visitors == 1;
}

void make_switch(std::unique_lock<BriefLock>& lock, CuptiState wanted, Nanos time,
                 const Recorder& recorder) {
  const trace::Collector* const collector = self.collector;
  if (collector == nullptr) return;
  self.wanted = wanted;
  if (is_attaching_or_detaching() && self.visits != this_thread.visits) {
    self.wanted = self.state.load();
    return;
  }
  lock.unlock();
  collector->switch_to(wanted);
  wait_until(longest_switch, [] { return self.state == self.wanted; });
  recorder.write_stall(time, now());
  lock.lock();
}

/// Makes the switch that the schedule advises, unless it could harm the program. Attaching and
/// detaching wait for running work, which may itself be waiting for this thread. Returns whether
/// time has passed.
bool follow_schedule(std::unique_lock<BriefLock>& lock, Nanos time, trace::Id place,
                     const Recorder& recorder) {
  const CuptiState state = self.state;
  if (state != self.wanted) return false;
  const auto advice = self.schedule.advise(
      {.time = time,
       .state = state,
       .place = place,
       .may_detach = self.may_detach && self.visitors == 1 && self.backlog.is_empty(),
       .may_pause = self.may_pause});
  if (!advice || is_any_capture_open()) return false;
  const bool needs_quiet = state == CuptiState::detached || advice == CuptiState::detached;
  if (needs_quiet && !self.backlog.is_empty() && (place != 0 || !backlog_ends(lock, time)))
    return true;
  if (self.state == state && self.wanted == state) make_switch(lock, *advice, time, recorder);
  return true;
}

void before_read(std::unique_lock<BriefLock>& lock, trace::Id place, const Recorder& recorder) {
  const Nanos time = now();
  const bool is_later = follow_schedule(lock, time, place, recorder);
  self.schedule.gaps.note_read(place, is_later ? now() : time);
}

}  // namespace

void start(const trace::Collector& collector) {
  self.may_pause = collector.can_pause;
  if (is_wanted()) self.collector = &collector;
}

void stop() {
  never_detach();
  const trace::Collector* const collector = self.collector.exchange(nullptr);
  if (collector == nullptr) return;
  // Taking the lock waits out another thread that may be about to request a pause.
  self.mutex.lock();
  self.mutex.unlock();
  wait_until(longest_switch, [] { return self.state == self.wanted; });
}

void note_resumption() { ++self.switches; }

void never_detach() { self.may_detach = false; }

void forget_all() {
  std::construct_at(&self);
  this_thread = {};
}

void measured(std::uint64_t pieces, Nanos busy) {
  self.schedule.repeats.add_device_time(pieces, busy);
}

void switched(CuptiState reached) {
  const std::scoped_lock lock(self.mutex);
  if (reached != self.wanted) never_detach();
  ++self.switches;
  self.wanted = reached;
  self.state = reached;
}

Visit::Visit() : is_counted_(!Recorder::is_inside() && is_wanted()) {
  if (!is_counted_) return;
  if (!std::exchange(this_thread.has_visited, true)) ++self.visitors;
  ++this_thread.visits;
  ++self.visits;
  if (is_attaching_or_detaching()) [[unlikely]]
    wait_until(longest_wait_to_enter, [] { return !is_attaching_or_detaching(); });
}

Visit::~Visit() {
  if (!is_counted_) return;
  --self.visits;
  --this_thread.visits;
}

std::uint16_t flags_of_work() {
  if (is_recording()) {
    const unsigned switches = self.switches;
    return std::exchange(this_thread.switches, switches) != switches ? trace::flag::resumed : 0;
  }
  return self.state == CuptiState::paused ? trace::flag::unsampled | trace::flag::paused
                                          : trace::flag::unsampled;
}

bool may_switch() { return self.is_settled.load(std::memory_order_relaxed) || !is_recording(); }

std::uint64_t form_of(const Invocation& invocation) {
  const Entry& entry = invocation.entry;
  if (const auto [function, blocks, threads] = invocation.launch(); function != 0)
    return sampling::form_of(mix(function, threads), blocks);
  return entry.size != absent
             ? sampling::form_of(reinterpret_cast<Word>(&entry), invocation.arguments[entry.size])
             : 0;
}

void take_work(trace::Call& work, std::uint64_t form, const Recorder& recorder) {
  const bool is_ahead = work.end == 0;
  if (is_ahead) work.begin = now();
  if (!is_on()) return;
  const Nanos time = work.begin;
  std::unique_lock lock(self.mutex);
  sampling::Repeats& repeats = self.schedule.repeats;
  work.holder = repeats.shape_of(form);
  if (is_ahead) {
    repeats.expect(work, time);
    if (follow_schedule(lock, time, 0, recorder)) work.begin = now();
  }
  repeats.note(work, time, is_recording());
  self.schedule.gaps.note_work(time);
  self.is_settled.store(repeats.is_settled(), std::memory_order_relaxed);
}

void before_mark(const trace::Call& mark, const Recorder& recorder) {
  if (!is_on()) return;
  std::unique_lock lock(self.mutex);
  const bool* const is_untimed = self.is_untimed.find(mix(0, mark.object));
  if (mark.stack != 0 && is_untimed != nullptr && !*is_untimed)
    before_read(lock, mark.stack, recorder);
}

void before_clock_read(trace::Id place, const Recorder& recorder) {
  if (!is_wanted()) return;
  // Skip repeated reads, so that a thread that polls a clock does not take the lock.
  const std::pair read(place, Recorder::epoch());
  if (std::exchange(this_thread.reads[place % this_thread.reads.size()], read) == read) return;
  std::unique_lock lock(self.mutex);
  before_read(lock, place, recorder);
}

void after_context_end(const Recorder& recorder) {
  never_detach();
  std::unique_lock lock(self.mutex);
  if (self.state != CuptiState::detached || self.wanted != self.state || !self.backlog.is_empty())
    return;
  const Nanos time = now();
  self.schedule.repeats.start_over(time);
  make_switch(lock, CuptiState::recording, time, recorder);
}

void note(const trace::Call& call, trace::Handle context) {
  if (!is_on()) return;
  trace::Call own = call;
  if (own.queue == trace::per_thread_queue) own.queue = own_default_queue();
  const std::scoped_lock lock(self.mutex);
  self.backlog.note(own, context);
  if (call.op == trace::Op::create_event)
    self.is_untimed.insert(mix(0, call.object), (call.flags & trace::flag::untimed) != 0);
}

}  // namespace gputrace::interpose::cuda::sampler
