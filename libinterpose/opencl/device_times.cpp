#include "libinterpose/opencl/device_times.h"

#include <cxxabi.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <list>
#include <mutex>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/opencl/runtime.h"
#include "libinterpose/opencl/sampler.h"
#include "libinterpose/process.h"
#include "trace/thread_id.h"

namespace gputrace::interpose::opencl {
namespace {

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
/// Commands mostly end in order, so a search gives up after this many that have not.
constexpr std::size_t lookahead = 4;
/// Collecting that takes longer than this is recorded as a stall.
constexpr trace::Nanos shortest_stall = 2'000;
/// If a program never waits, times are collected once in this many commands.
constexpr std::uint32_t batch_size = 64;
/// After a wait, one command is collected for each this much time waited.
constexpr trace::Nanos wait_per_command = 100'000;
constexpr useconds_t drain_step_us = 200;

struct Listed : HeldCommand {
  /// A thread is asking the runtime about it, and no other may let go of it or move it.
  bool is_claimed = false;
};

/// The mutex is never held across a call to the runtime, whose callbacks may need it.
struct Held {
  std::mutex mutex;
  std::list<Listed> commands;
};

/// Only the process that made the commands may ask about them.
std::atomic<pid_t> owner = 0;

Held& held() {
  static Held& only = *new Held;
  return only;
}

/// Writes the command's times, or returns false if it has not ended.
bool write_if_ended(const HeldCommand& command, const Recorder& recorder) {
  // The status comes first: NVIDIA's runtime gives times for a command that has not been submitted.
  cl_int status = CL_INVALID_EVENT;
  runtime::event_info(command.event, cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS},
                      sizeof status, &status, nullptr);
  if (status > CL_COMPLETE) return false;

  trace::CommandTimes record = command.record;
  record.status = static_cast<std::int16_t>(status);
  const auto read = [&](cl_profiling_info name, std::uint64_t& time) {
    return runtime::profiling_info(command.event, name, sizeof time, &time, nullptr);
  };
  if (status != CL_COMPLETE || !read(CL_PROFILING_COMMAND_QUEUED, record.queued) ||
      !read(CL_PROFILING_COMMAND_START, record.start) ||
      !read(CL_PROFILING_COMMAND_END, record.end)) {
    record.queued = record.start = record.end = 0;
  }
  recorder->writer.append(record);
  if (record.end > record.start)
    sampler::measured(static_cast<trace::Nanos>(record.end - record.start));
  return true;
}

/// Stops after `most` commands that have ended, or `patience` that have not.
void collect(const Recorder& recorder, std::size_t most, std::size_t patience) {
  auto& [mutex, commands] = held();
  std::unique_lock lock(mutex);
  if (commands.empty() || most == 0) return;
  const trace::Nanos begin = now();
  for (auto next = commands.begin(); next != commands.end() && most > 0 && patience > 0;) {
    if (std::exchange(next->is_claimed, true)) {
      ++next;
      continue;
    }
    lock.unlock();
    const bool has_ended = write_if_ended(*next, recorder);
    if (has_ended) runtime::release(next->event);
    lock.lock();
    next->is_claimed = false;
    next = has_ended ? commands.erase(next) : std::next(next);
    --(has_ended ? most : patience);
  }
  lock.unlock();
  if (const trace::Nanos end = now(); end - begin >= shortest_stall)
    recorder.write_stall(begin, end);
}

/// Null if the event is not held. Another thread's claim lasts only for calls that do not wait.
Listed* claim(cl_event event) {
  for (;; sched_yield()) {
    const std::scoped_lock lock(held().mutex);
    const auto found = std::ranges::find(held().commands, event, &Listed::event);
    if (found == held().commands.end()) return nullptr;
    if (!std::exchange(found->is_claimed, true)) return &*found;
  }
}

/// Moves the commands for which `is_wanted` holds, and allocates nothing.
void move_if(std::list<Listed>& from, std::list<Listed>& to, const auto& is_wanted) {
  for (auto next = from.begin(); next != from.end();) {
    if (const auto command = next++; is_wanted(*command)) to.splice(to.end(), from, command);
  }
}

}  // namespace

void hold(const HeldCommand& command, Recorder& recorder) {
  if (command.record.command % batch_size == 0)
    collect(recorder, std::size_t{2} * batch_size, lookahead);
  const std::scoped_lock lock(held().mutex);
  held().commands.push_back({command});
}

Word read_reference_count(const Invocation& invocation, Recorder& recorder) {
  Listed* const own = claim(invocation.pointer<_cl_event>(0));
  const Word result = invocation.run(recorder);
  if (own == nullptr) return result;
  auto* const count = static_cast<cl_uint*>(info_query_of(invocation).value);
  if (status_in(result) == CL_SUCCESS && count != nullptr) --*count;
  const std::scoped_lock lock(held().mutex);
  own->is_claimed = false;
  return result;
}

void collect_before_wait(Recorder& recorder) { collect(recorder, batch_size, 1); }

void collect_after_wait(const trace::Call& wait, Recorder& recorder) {
  collect(recorder, static_cast<std::size_t>((wait.end - wait.begin) / wait_per_command),
          lookahead);
}

void collect_all_device_times(Recorder& recorder) { collect(recorder, no_limit, no_limit); }

void collect_ended_commands(Recorder& recorder) { collect(recorder, no_limit, lookahead); }

void collect_device_times_until(trace::Nanos limit, Recorder& recorder) {
  for (; owner == getpid(); usleep(drain_step_us)) {
    collect_all_device_times(recorder);
    const std::scoped_lock lock(held().mutex);
    if (held().commands.empty() || now() >= limit) return;
  }
}

// It may run in a signal handler, so it frees nothing and waits for no lock.
void drain_device_times() {
  if (owner != getpid()) return;
  const Recorder recorder;
  if (!recorder || !held().mutex.try_lock()) return;
  using Lists = std::array<std::list<Listed>, 2>;
  alignas(Lists) std::array<std::byte, sizeof(Lists)> never_destroyed{};
  Lists& lists = *new (never_destroyed.data()) Lists;
  std::list<Listed>& running = lists[0];
  std::list<Listed>& ended = lists[1];
  move_if(held().commands, running, [](const Listed& command) { return !command.is_claimed; });
  held().mutex.unlock();

  const auto set_aside_ended = [&] {
    move_if(running, ended,
            [&](const Listed& command) { return write_if_ended(command, recorder); });
  };
  set_aside_ended();
  // The program's memory is freed or reused by now, so do not wait if a copy could still touch it.
  if (std::ranges::none_of(running, &HeldCommand::uses_program_memory)) {
    for (const trace::Nanos limit = now() + longest_drain; !running.empty() && now() < limit;) {
      usleep(drain_step_us);
      set_aside_ended();
    }
  }
}

void drain_device_times_at_exit() {
  held();
  if (owner.exchange(getpid()) != 0) return;
  std::atexit(drain_device_times);
  // The main thread's destructors run before all exit handlers, so the compiler that a runtime
  // needs for a kernel's first launch has not been destroyed yet.
  if (std::cmp_equal(trace::this_thread_id(), getpid())) {
    abi::__cxa_thread_atexit([](void* /*nothing*/) { drain_device_times(); }, nullptr, &owner);
  }
}

}  // namespace gputrace::interpose::opencl
