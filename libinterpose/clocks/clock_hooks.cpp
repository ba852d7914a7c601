// The host clocks. These hooks run in signal handlers, inside allocators and before constructors,
// so they allocate nothing, and take no lock that is held while other code runs.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <ctime>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/sampler.h"
#include "libinterpose/export.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/process.h"
#include "libinterpose/recorder.h"
#include "libinterpose/values/value_log.h"
#include "libinterpose/verify/plan.h"
#include "libinterpose/verify/replay.h"

namespace gputrace::interpose {
namespace {

std::atomic<bool> is_ready = false;
constinit Real<int(timeval*, void*)> real_gettimeofday("gettimeofday");
constinit Real<std::time_t(std::time_t*)> real_time("time");
constinit Real<std::clock_t()> real_clock("clock");
constinit Real<int(timespec*, int)> real_timespec_get("timespec_get");
constinit Real<int(int, rusage*)> real_getrusage("getrusage");
constinit Real<std::clock_t(tms*)> real_times("times");
std::int64_t nanoseconds_in_tick = 0;

/// Clocks that have no id of their own. Those that count CPU time are negative, as the kernel's
/// are.
constexpr clockid_t process_user_time = INT32_MIN;
constexpr clockid_t thread_user_time = INT32_MIN + 1;
constexpr clockid_t wall_ticks = INT32_MAX;

/// Runs after the constructors that have a priority.
[[gnu::constructor]] void get_ready() {
  real_gettimeofday.get();
  real_time.get();
  real_clock.get();
  real_timespec_get.get();
  real_getrusage.get();
  real_times.get();
  nanoseconds_in_tick = 1'000'000'000 / sysconf(_SC_CLK_TCK);
  is_ready = true;
}

/// Return addresses in libraries whose reads are never timers. The driver makes most of all reads.
std::array<std::atomic<std::uintptr_t>, 512> ignored_callers;

std::atomic<std::uintptr_t>& entry_for(const CallSite& caller) {
  return ignored_callers[(mix(0, caller.address) >> 32U) % ignored_callers.size()];
}

bool is_watching() { return !Recorder::is_inside() && is_ready && has_trace_folder(); }

bool is_cpu_clock(clockid_t clock) {
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0;
}

/// One of the values that a call gives the program.
struct Reading {
  clockid_t clock;
  /// In nanoseconds, or -1 if the call failed.
  std::int64_t value;
  std::uint8_t flags = 0;
};

constexpr std::uint8_t incidental = trace::clock_flag::incidental;

/// `read` calls the real function and returns an array of Reading. In a replayed run, `give` is
/// called with the nanoseconds that the program is to get in place of the first.
template <class Read, class Give>
[[gnu::noinline]] void record(const CallSite& caller, Purpose purpose, const Read& read,
                              const Give& give) {
  Recorder recorder;
  // Capture the stack before reading the clock, so that its cost falls before a timer's start.
  CapturedStack stack;
  const bool follows_plan = recorder && verify::has_plan;
  if (recorder.is_in_window() || follows_plan)
    stack = recorder->stacks.capture(caller, purpose, recorder->writer);
  if (follows_plan && stack.id != 0) verify::before_clock_read(stack.id, recorder);
  if (stack.id != 0) cuda::sampler::before_clock_read(stack.id, recorder);
  const auto readings = recorder.forward(read);
  if (stack.caller_keeps_own_time) entry_for(caller) = caller.address;
  if constexpr (!std::is_null_pointer_v<Give>) {
    if (stack.id != 0 && verify::replay::is_on() && readings[0].value >= 0) {
      give(verify::replay::clock(stack.id, readings[0].clock, readings[0].value, recorder));
      values::after_clock_read(now());
    }
  }
  if (stack.id == 0 || follows_plan) return;
  for (auto [clock, value, flags] : readings) {
    if (value < 0) continue;
    if (stack.is_incidental) flags |= incidental;
    if (is_cpu_clock(clock)) flags |= trace::clock_flag::cpu_time;
    const trace::Nanos time = clock == CLOCK_MONOTONIC ? value : now();
    values::after_clock_read(time);
    recorder->clocks.write(
        {.stack = stack.id, .time = time, .value = value, .clock = clock, .flags = flags},
        Recorder::epoch(), recorder->writer);
  }
}

/// Calls `real`, and records the readings that `readings_in` finds in its result. A clock that can
/// be replayed has `put`, which takes other nanoseconds and returns the result for them.
template <class Call, class ReadingsIn, class Put = std::nullptr_t>
[[gnu::always_inline]] inline auto observe(const CallSite& caller, Purpose purpose,
                                           const Call& real, const ReadingsIn& readings_in,
                                           const Put& put = nullptr) {
  if (entry_for(caller).load(std::memory_order_relaxed) == caller.address || !is_watching()) {
    return real();
  }
  decltype(real()) result{};
  const auto read = [&] { return readings_in(result = real()); };
  if constexpr (std::is_null_pointer_v<Put>) {
    record(caller, purpose, read, nullptr);
  } else {
    record(caller, purpose, read, [&](trace::Nanos value) { result = put(value); });
  }
  return result;
}

/// The same for a call that gives one value, whose nanoseconds `value_of` finds.
template <class Call, class ValueOf, class Put = std::nullptr_t>
[[gnu::always_inline]] inline auto observe(const CallSite& caller, clockid_t clock,
                                           std::uint8_t flags, const Call& real,
                                           const ValueOf& value_of, const Put& put = nullptr) {
  return observe(
      caller, clock == CLOCK_REALTIME ? Purpose::indirect_read : Purpose::clock_read, real,
      [&](auto result) { return std::array{Reading{clock, value_of(result), flags}}; }, put);
}

std::int64_t nanoseconds_in(const timeval& time) {
  return to_nanoseconds({time.tv_sec, time.tv_usec * 1000});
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
      GPUTRACE_CALL_SITE(), clock_id, 0, [&] { return real_clock_gettime(clock_id, tp); },
      [&](int result) { return result == 0 ? to_nanoseconds(*tp) : -1; },
      [&](trace::Nanos value) {
        *tp = to_timespec(value);
        return 0;
      });
}

// glibc's declaration promises a time that is not null, which the function itself does not need.
GPUTRACE_HOOK int hook_gettimeofday(timeval* time, void* zone) noexcept asm("gettimeofday");
int hook_gettimeofday(timeval* time, void* zone) noexcept {
  if (!is_ready) return static_cast<int>(syscall(SYS_gettimeofday, time, zone));
  return observe(
      GPUTRACE_CALL_SITE(), CLOCK_REALTIME, 0, [&] { return real_gettimeofday.get()(time, zone); },
      [&](int result) { return result == 0 && time != nullptr ? nanoseconds_in(*time) : -1; },
      [&](trace::Nanos value) {
        const timespec given = to_timespec(value);
        *time = {given.tv_sec, given.tv_nsec / 1000};
        return 0;
      });
}

GPUTRACE_HOOK int timespec_get(timespec* ts, int base) noexcept {
  if (!is_ready) return base == TIME_UTC && real_clock_gettime(CLOCK_REALTIME, ts) == 0 ? base : 0;
  return observe(
      GPUTRACE_CALL_SITE(), CLOCK_REALTIME, 0, [&] { return real_timespec_get.get()(ts, base); },
      [&](int result) { return result == TIME_UTC ? to_nanoseconds(*ts) : -1; },
      [&](trace::Nanos value) {
        *ts = to_timespec(value);
        return TIME_UTC;
      });
}

GPUTRACE_HOOK std::time_t time(std::time_t* timer) noexcept {
  if (!is_ready) {
    const std::time_t seconds = early(CLOCK_REALTIME_COARSE).tv_sec;
    return timer != nullptr ? *timer = seconds : seconds;
  }
  return observe(
      GPUTRACE_CALL_SITE(), CLOCK_REALTIME, incidental, [&] { return real_time.get()(timer); },
      [](std::time_t result) { return to_nanoseconds({result, 0}); });
}

GPUTRACE_HOOK std::clock_t clock() noexcept {
  constexpr std::int64_t tick = 1'000'000'000 / CLOCKS_PER_SEC;
  if (!is_ready) return to_nanoseconds(early(CLOCK_PROCESS_CPUTIME_ID)) / tick;
  return observe(
      GPUTRACE_CALL_SITE(), CLOCK_PROCESS_CPUTIME_ID, 0, [] { return real_clock.get()(); },
      [](std::clock_t result) { return result * tick; },
      [](trace::Nanos value) { return value / tick; });
}

// These two give several values at once, and getrusage is mostly called for memory usage. So their
// CPU times count as a timer's only if a printed number matches them.
GPUTRACE_HOOK int getrusage(int who, rusage* usage) noexcept {
  if (!is_ready) return static_cast<int>(syscall(SYS_getrusage, who, usage));
  const auto real = [&] { return real_getrusage.get()(who, usage); };
  if (who != RUSAGE_SELF && who != RUSAGE_THREAD) return real();
  return observe(GPUTRACE_CALL_SITE(), Purpose::indirect_read, real, [&](int result) {
    const bool is_thread = who == RUSAGE_THREAD;
    const std::int64_t user = result == 0 ? nanoseconds_in(usage->ru_utime) : -1;
    const std::int64_t all = result == 0 ? user + nanoseconds_in(usage->ru_stime) : -1;
    return std::array{
        Reading{is_thread ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID, all, incidental},
        Reading{is_thread ? thread_user_time : process_user_time, user, incidental}};
  });
}

GPUTRACE_HOOK std::clock_t hook_times(tms* used) noexcept asm("times");
std::clock_t hook_times(tms* used) noexcept {
  if (!is_ready) return syscall(SYS_times, used);
  return observe(
      GPUTRACE_CALL_SITE(), Purpose::indirect_read, [&] { return real_times.get()(used); },
      [&](std::clock_t result) {
        const bool has_cpu_times = used != nullptr && result != -1;
        const std::int64_t user = has_cpu_times ? used->tms_utime * nanoseconds_in_tick : -1;
        const std::int64_t all = has_cpu_times ? user + used->tms_stime * nanoseconds_in_tick : -1;
        return std::array{Reading{wall_ticks, result * nanoseconds_in_tick},
                          Reading{CLOCK_PROCESS_CPUTIME_ID, all, incidental},
                          Reading{process_user_time, user, incidental}};
      });
}

// A read that is turned into a date is a log's timestamp.
// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define GPUTRACE_DATE_HOOKS(name, Result)                                           \
  namespace {                                                                       \
  constinit Real<decltype(::name)> real_##name(#name);                              \
  constinit Real<decltype(::name##_r)> real_##name##_r(#name "_r");                 \
  [[gnu::constructor(101)]] void find_##name() {                                    \
    real_##name.get();                                                              \
    real_##name##_r.get();                                                          \
  }                                                                                 \
  }                                                                                 \
  GPUTRACE_HOOK Result* name(const std::time_t* timer) noexcept {                   \
    return convert_date(real_##name, timer);                                        \
  }                                                                                 \
  GPUTRACE_HOOK Result* name##_r(const std::time_t* timer, Result* into) noexcept { \
    return convert_date(real_##name##_r, timer, into);                              \
  }

GPUTRACE_DATE_HOOKS(localtime, std::tm)
GPUTRACE_DATE_HOOKS(gmtime, std::tm)
GPUTRACE_DATE_HOOKS(ctime, char)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

}  // namespace gputrace::interpose
