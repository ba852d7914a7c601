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

struct Collector {
  /// Writes out the GPU's records, giving running work up to `patience` to end. It is safe in a
  /// signal handler.
  void (*drain)(Nanos patience);
};

/// Returns null, and leaves a notice that says why, if there will be no GPU times.
using StartCollector = const Collector* (*)(const CollectorHost* host);
inline constexpr const char* start_collector_symbol = "gputrace_start_collector";

}  // namespace gputrace::trace
