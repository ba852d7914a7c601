// Loads the CUPTI collector that lies beside this library.
#pragma once

#include "libinterpose/process.h"
#include "libinterpose/recorder.h"
#include "trace/collector.h"

namespace gputrace::interpose::cuda {

/// Does nothing after the first call.
void start_collector(Recorder& recorder);

/// Makes the launch with the hardware's counters on, and fills in what they show.
void count_launch(const trace::CountedLaunch& launch, trace::LaunchReport& report);

void watch_managed_memory();
void note_context_end();

/// Pauses the collector outside the window, and resumes it inside.
void follow_window(const Recorder& recorder);

/// Lets running work end, for at most `patience`, and saves its times. Only for a context, a
/// process or a recorded part that is ending: anywhere else a wait would hide the very bug that is
/// looked for.
void drain_collector(trace::Nanos patience = longest_drain);

}  // namespace gputrace::interpose::cuda
