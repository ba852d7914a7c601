// The script of a replayed run: what each thread's timers are to read, in the order in which the
// traced run read them. The launcher writes the file, and all processes map it and mark in it what
// they have read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "trace/records.h"

namespace gputrace::trace {

/// Work that a thread has handed over, or captured. A run that has more or less of it between two
/// reads has taken another path.
constexpr bool is_submission(const Call& call) {
  return call.op >= Op::kernel && call.op <= Op::launch_graph && call.status == 0;
}

/// Higher ids are those of other processes' and devices' clocks.
inline constexpr int replayed_clocks = 12;

struct ScriptedRead {
  /// The fingerprint of its stack.
  std::uint64_t place = 0;
  /// A clock's or an OpenCL timestamp's nanoseconds.
  std::int64_t value = 0;
  /// For a clock, the time since the thread last read it. Negative for the first read.
  Nanos step = -1;
  /// The time between two CUDA events.
  float milliseconds = 0;
  /// How many submissions its thread has made before this read.
  std::uint32_t submissions = 0;
  /// Its position among the process's clock reads, and whether another thread made the one before.
  std::uint32_t turn = 0;
  bool follows_another_thread = false;
  /// It stops a timer.
  bool is_a_stop = false;
  /// It gives another length than the traced run had.
  bool is_changed = false;
  /// It lies in no timer, so the clock may jump ahead there.
  bool is_between_timers = false;
  /// The call failed in the traced run.
  bool has_failed = false;
  /// Set by the program.
  bool was_read = false;
};

struct ScriptedThread {
  /// As in Thread.
  std::uint64_t lineage = 0;
  /// The range of this thread's entries in ScriptView::reads.
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  /// Set by the thread of the replayed run that uses this entry.
  bool is_taken = false;
};

struct ScriptHeader {
  std::uint64_t threads = 0;
  std::uint64_t reads = 0;
  std::uint64_t real_places = 0;
  /// Set by the program, if it did other work once a timer had been changed.
  bool took_another_path = false;
};

/// The parts of the file, in their order.
struct ScriptView {
  ScriptView() = default;
  explicit ScriptView(void* file)
      : header(static_cast<ScriptHeader*>(file)),
        threads(reinterpret_cast<ScriptedThread*>(header + 1), header->threads),
        reads(reinterpret_cast<ScriptedRead*>(threads.data() + threads.size()), header->reads),
        real_places(reinterpret_cast<std::uint64_t*>(reads.data() + reads.size()),
                    header->real_places),
        by_place(reinterpret_cast<std::uint32_t*>(real_places.data() + real_places.size()),
                 header->reads) {}

  static std::size_t size_for(const ScriptHeader& counts) {
    return sizeof counts + counts.threads * sizeof(ScriptedThread) +
           counts.reads * (sizeof(ScriptedRead) + sizeof(std::uint32_t)) +
           counts.real_places * sizeof(std::uint64_t);
  }

  ScriptHeader* header = nullptr;
  std::span<ScriptedThread> threads;
  std::span<ScriptedRead> reads;
  /// Sorted fingerprints of the stacks that get the real time: those of sleeps, timeouts and logs.
  std::span<std::uint64_t> real_places;
  /// The positions of each thread's reads, sorted by place and then by position.
  std::span<std::uint32_t> by_place;
};

}  // namespace gputrace::trace
