// The host clocks. These hooks run in signal handlers, inside allocators and before constructors,
// so they take no lock and allocate nothing.
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/export.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/process.h"
#include "libinterpose/recorder.h"
#include "libinterpose/verify/plan.h"

namespace gputrace::interpose {
namespace {

using Slot = const std::uintptr_t*;

std::atomic<bool> is_ready = false;
constinit Real<int(timeval*, void*)> real_gettimeofday("gettimeofday");
constinit Real<std::time_t(std::time_t*)> real_time("time");
constinit Real<std::clock_t()> real_clock("clock");
constinit Real<int(timespec*, int)> real_timespec_get("timespec_get");

/// Runs after the constructors that have a priority.
[[gnu::constructor]] void get_ready() {
  real_gettimeofday.get();
  real_time.get();
  real_clock.get();
  real_timespec_get.get();
  is_ready = true;
}

/// Return addresses in libraries whose reads are never timers. The driver makes most of all reads.
std::array<std::atomic<std::uintptr_t>, 512> ignored_callers;

std::atomic<std::uintptr_t>& entry_for(Slot return_slot) {
  return ignored_callers[(mix(0, *return_slot) >> 32U) % ignored_callers.size()];
}

bool is_watching() { return !Recorder::is_inside() && is_ready && has_trace_folder(); }

bool is_cpu_clock(clockid_t clock) {
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0;
}

/// `read` calls the real function and returns what it read in nanoseconds, or -1.
template <class Read>
[[gnu::noinline]] void record(Slot return_slot, clockid_t clock, std::uint8_t flags,
                              const Read& read) {
  Recorder recorder;
  // The stack comes first, so that the cost of starting to record falls before a timer's start.
  CapturedStack stack;
  const Purpose purpose = clock == CLOCK_REALTIME ? Purpose::date_read : Purpose::clock_read;
  const bool follows_plan = recorder && verify::has_plan;
  if (recorder.is_in_window() || follows_plan)
    stack = recorder->stacks.capture(return_slot, purpose, recorder->writer);
  if (follows_plan && stack.id != 0) verify::before_clock_read(stack.id, recorder);
  const std::int64_t value = recorder.forward(read);
  if (stack.caller_keeps_own_time) entry_for(return_slot) = *return_slot;
  if (stack.id == 0 || value < 0 || follows_plan) return;
  if (stack.is_incidental) flags |= trace::clock_flag::incidental;
  if (is_cpu_clock(clock)) flags |= trace::clock_flag::cpu_time;
  recorder->clocks.write({.stack = stack.id,
                          .time = clock == CLOCK_MONOTONIC ? value : now(),
                          .value = value,
                          .clock = clock,
                          .flags = flags},
                         Recorder::epoch(), recorder->writer);
}

/// Calls `real`, and records the nanoseconds that `value_of` finds in its result.
template <class Call, class ValueOf>
[[gnu::always_inline]] inline auto observe(Slot return_slot, clockid_t clock, std::uint8_t flags,
                                           const Call& real, const ValueOf& value_of) {
  if (entry_for(return_slot).load(std::memory_order_relaxed) == *return_slot || !is_watching()) {
    return real();
  }
  decltype(real()) result{};
  record(return_slot, clock, flags, [&] { return value_of(result = real()); });
  return result;
}

timespec early(clockid_t clock) {
  timespec time{};
  real_clock_gettime(clock, &time);
  return time;
}

template <class Function, class... Arguments>
auto convert_date(Real<Function>& real, const std::time_t* seconds, Arguments... arguments) {
  if (seconds != nullptr && is_watching()) {
    if (const Recorder recorder; recorder) recorder->clocks.note_date(*seconds, recorder->writer);
  }
  return real.get()(seconds, arguments...);
}

}  // namespace

GPUTRACE_HOOK int clock_gettime(clockid_t clock_id, timespec* tp) noexcept {
  return observe(
      GPUTRACE_RETURN_SLOT(), clock_id, 0, [&] { return real_clock_gettime(clock_id, tp); },
      [&](int result) { return result == 0 ? to_nanoseconds(*tp) : -1; });
}

// glibc's declaration promises a time that is not null, which the function itself does not need.
GPUTRACE_HOOK int hook_gettimeofday(timeval* time, void* zone) noexcept asm("gettimeofday");
int hook_gettimeofday(timeval* time, void* zone) noexcept {
  if (!is_ready) return static_cast<int>(syscall(SYS_gettimeofday, time, zone));
  return observe(
      GPUTRACE_RETURN_SLOT(), CLOCK_REALTIME, 0,
      [&] { return real_gettimeofday.get()(time, zone); },
      [&](int result) {
        return result == 0 && time != nullptr ? to_nanoseconds({time->tv_sec, time->tv_usec * 1000})
                                              : -1;
      });
}

GPUTRACE_HOOK int timespec_get(timespec* ts, int base) noexcept {
  if (!is_ready) return base == TIME_UTC && real_clock_gettime(CLOCK_REALTIME, ts) == 0 ? base : 0;
  return observe(
      GPUTRACE_RETURN_SLOT(), CLOCK_REALTIME, 0, [&] { return real_timespec_get.get()(ts, base); },
      [&](int result) { return result == TIME_UTC ? to_nanoseconds(*ts) : -1; });
}

GPUTRACE_HOOK std::time_t time(std::time_t* timer) noexcept {
  if (!is_ready) return syscall(SYS_time, timer);
  return observe(
      GPUTRACE_RETURN_SLOT(), CLOCK_REALTIME, trace::clock_flag::incidental,
      [&] { return real_time.get()(timer); },
      [](std::time_t result) { return to_nanoseconds({result, 0}); });
}

GPUTRACE_HOOK std::clock_t clock() noexcept {
  constexpr std::int64_t tick = 1'000'000'000 / CLOCKS_PER_SEC;
  if (!is_ready) return to_nanoseconds(early(CLOCK_PROCESS_CPUTIME_ID)) / tick;
  return observe(
      GPUTRACE_RETURN_SLOT(), CLOCK_PROCESS_CPUTIME_ID, 0, [] { return real_clock.get()(); },
      [](std::clock_t result) { return result * tick; });
}

// A read that is turned into a date is a log's timestamp.
// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define GPUTRACE_DATE_HOOKS(name, Result)                                           \
  GPUTRACE_HOOK Result* name(const std::time_t* timer) noexcept {                   \
    static constinit Real<decltype(name)> real(#name);                              \
    return convert_date(real, timer);                                               \
  }                                                                                 \
  GPUTRACE_HOOK Result* name##_r(const std::time_t* timer, Result* into) noexcept { \
    static constinit Real<decltype(name##_r)> real(#name "_r");                     \
    return convert_date(real, timer, into);                                         \
  }

GPUTRACE_DATE_HOOKS(localtime, std::tm)
GPUTRACE_DATE_HOOKS(gmtime, std::tm)
GPUTRACE_DATE_HOOKS(ctime, char)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

}  // namespace gputrace::interpose
