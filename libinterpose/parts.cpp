// With `--capture-range on-request`, the program says which parts of it are recorded, and has each
// judged while it runs on. python/gputrace/_part.py calls these.
#include <unistd.h>

#include <cstring>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/collector_link.h"
#include "libinterpose/export.h"
#include "libinterpose/opencl/device_times.h"
#include "libinterpose/process.h"
#include "libinterpose/window.h"
#include "libinterpose/written_files.h"

namespace gputrace::interpose {
namespace {

std::uint64_t epoch_at_opening = 0;

}  // namespace

/// Children that are started meanwhile record into `folder`. Returns the time, or zero if the
/// program is not recorded on request.
GPUTRACE_HOOK trace::Nanos gputrace_open_part(const char* folder) {
  const trace::Nanos time = now();
  if (!window::set_requested(true)) return 0;
  set_folder_of_part(folder);
  start_listing_afresh();
  if (const Recorder recorder; recorder) cuda::follow_window(recorder);
  epoch_at_opening = Recorder::epoch();
  return time;
}

/// Gives running work up to `patience` to end, and saves its times. Returns whether the process has
/// made a GPU call in the part.
GPUTRACE_HOOK int gputrace_close_part(trace::Nanos patience) {
  const bool has_calls = Recorder::epoch() != epoch_at_opening;
  const trace::Nanos limit = now() + patience;
  window::set_requested(false);
  set_folder_of_part("");
  Recorder recorder;
  if (!recorder) return 1;
  if (has_calls) {
    cuda::drain_collector(patience);
    opencl::collect_device_times_until(limit, recorder);
  }
  cuda::follow_window(recorder);
  return has_calls ? 1 : 0;
}

}  // namespace gputrace::interpose
