// The contract between the interposer and the CUPTI collector that it loads.
#pragma once

#include "trace/writer.h"

namespace gputrace::trace {

/// What the interposer lends the collector.
struct CollectorHost {
  File* file;
  Nanos (*now)();
  /// Keeps the calling thread's own calls out of the trace.
  void (*ignore_this_thread)();
  /// As cuDriverGetVersion gives it.
  int driver_version;
};

/// The clock that a program has told CUPTI to use.
using CuptiClock = std::uint64_t (*)();

/// It records nothing until take_cupti is called.
struct Collector {
  /// `program_subscribes` tells the program's own subscription from another tool's.
  void (*take_cupti)(bool program_subscribes, CuptiClock clock);
  /// Lets go of CUPTI without waiting for running work. Only one copy of CUPTI can be attached to
  /// the driver, so for another copy it also detaches.
  void (*hand_over)(bool to_another_copy);
  /// Whether a CUPTI function belongs to the copy that the collector uses.
  bool (*is_same_copy)(const void* function);
  /// Writes out the GPU's records, giving running work up to `patience` to end. It is safe in a
  /// signal handler.
  void (*drain)(Nanos patience);
};

/// Returns null, and leaves a notice that says why, if there will be no GPU times.
using StartCollector = const Collector* (*)(const CollectorHost* host);
inline constexpr const char* start_collector_symbol = "gputrace_start_collector";

}  // namespace gputrace::trace
