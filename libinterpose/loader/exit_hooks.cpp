// `_exit` skips the exit handlers, and Python's multiprocessing workers end that way.
#include <unistd.h>

#include <cstdlib>

#include "libinterpose/cuda/collector_link.h"
#include "libinterpose/cuda/early_warning.h"
#include "libinterpose/cuda/routing.h"
#include "libinterpose/export.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/opencl/device_times.h"
#include "libinterpose/process.h"
#include "trace/no_cancellation.h"

namespace gputrace::interpose {
namespace {

constinit Real<void(int)> real_exit("_exit");

/// dlsym is not safe in a signal handler.
[[gnu::constructor]] void find_exit() { real_exit.get(); }

void end_process() {
  const trace::NoCancellation guard;
  cuda::early_warning::process_ends();
  close_trace();
}

/// check_for_unseen_start is not safe in a signal handler either, so `_exit` skips it.
[[gnu::destructor]] void end_normally() {
  const trace::NoCancellation guard;
  cuda::check_for_unseen_start();
  end_process();
}

void drain() {
  const trace::NoCancellation guard;
  cuda::drain_collector();
  opencl::drain_device_times();
}

[[noreturn]] void exit_at_once(int status) {
  drain();
  end_process();
  real_exit.get()(status);
  __builtin_unreachable();
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): libc's names
GPUTRACE_HOOK void _exit(int status) { exit_at_once(status); }
GPUTRACE_HOOK void _Exit(int status) noexcept { exit_at_once(status); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace gputrace::interpose
