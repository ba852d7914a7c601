// The contract between the interposer and the CUPTI collector that it loads.
#pragma once

#include <span>

#include "trace/plan.h"
#include "trace/writer.h"

namespace gputrace::trace {

/// How much CUPTI does, from the most overhead to the least.
enum class CuptiState : std::uint8_t { recording, paused, detached };

/// What the interposer lends the collector.
struct CollectorHost {
  File* file;
  Nanos (*now)();
  /// Keeps the calling thread's own calls out of the trace.
  void (*ignore_this_thread)();
  /// Is told how long each batch of work kept the GPU busy.
  void (*measured)(std::uint64_t pieces, Nanos busy);
  /// Is told which state Collector::switch_to has reached.
  void (*switched)(CuptiState reached);
  /// As cuDriverGetVersion gives it.
  int driver_version;
  /// The compute capabilities of the visible GPUs, as in `sm_90`.
  std::span<const int> gpus;
  /// A function of the copy of CUPTI that the program has begun to use, or null.
  const void* programs_cupti;
};

/// The clock that a program has told CUPTI to use.
using CuptiClock = std::uint64_t (*)();

/// It records nothing until take_cupti is called.
struct Collector {
  /// `program_subscribes` tells the program's own subscription from another tool's.
  void (*take_cupti)(bool program_subscribes, CuptiClock clock);
  /// Lets go of CUPTI without waiting for running work.
  void (*hand_over)();
  /// While it is paused, new work is not recorded.
  void (*pause)(bool is_paused);
  /// Has the collector's thread make the switch, and returns at once. It is safe in a signal
  /// handler. Attaching and detaching wait for all running work.
  void (*switch_to)(CuptiState state);
  /// Also records the migration of managed memory, from now on.
  void (*watch_managed_memory)();
  void (*note_context_end)();
  /// Whether switch_to may be asked for a pause.
  bool can_pause;
  /// The dlopen handle of the copy of CUPTI that it uses.
  void* cupti_library;
  /// Writes out the GPU's records, giving running work up to `patience` to end. It is safe in a
  /// signal handler.
  void (*drain)(Nanos patience);
  /// Stops calling CUPTI permanently, since exit handlers are about to destroy it.
  void (*stop)();
};

/// Returns null, and leaves a notice that says why, if there will be no GPU times.
using StartCollector = const Collector* (*)(const CollectorHost* host);
inline constexpr const char* start_collector_symbol = "gputrace_start_collector";

/// A launch whose kernel's counters are to be read.
struct CountedLaunch {
  void* context;
  int device;
  /// It is called exactly once.
  void (*launch)(void* argument);
  void* argument;
};

/// It needs no Collector, and takes one call at a time.
using CountLaunch = void (*)(const CollectorHost* host, const CountedLaunch* launch,
                             LaunchReport* report);
inline constexpr const char* count_launch_symbol = "gputrace_count_launch";

}  // namespace gputrace::trace
