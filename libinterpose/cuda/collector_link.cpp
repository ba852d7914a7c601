#include "libinterpose/cuda/collector_link.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/cupti_sharing.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/record.h"
#include "libinterpose/cuda/sampler.h"
#include "libinterpose/process.h"
#include "trace/collector.h"
#include "trace/environment.h"
#include "trace/no_cancellation.h"

namespace gputrace::interpose::cuda {
namespace {

std::atomic<const trace::Collector*> collector = nullptr;
/// Only the process that started CUPTI may use it: a flush in a forked child hangs.
std::atomic<pid_t> collector_pid = 0;

/// Null unless this process has started one.
const trace::Collector* own_collector() {
  const trace::Collector* const running = collector;
  return running != nullptr && collector_pid == getpid() ? running : nullptr;
}

/// Null if the library cannot be loaded.
void* in_collector(const char* symbol) {
  std::string path = own_path();
  path.replace(path.rfind('/') + 1, std::string::npos, environment::collector_library);
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? real_dlsym(library, symbol) : nullptr;
}

std::vector<int> compute_capabilities() {
  int count = 0;
  driver::device_count(&count);
  std::vector<int> all;
  for (CUdevice device = 0; device < count; ++device) {
    int major = 0;
    int minor = 0;
    driver::device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    driver::device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    all.push_back(10 * major + minor);
  }
  return all;
}

/// Adds what decides which CUPTI to load: the driver version, the GPUs and the program's own copy.
trace::CollectorHost with_machine(trace::CollectorHost host) {
  static const auto& gpus = *new std::vector(compute_capabilities());
  driver::version(&host.driver_version);
  host.gpus = gpus;
  host.programs_cupti = function_of_programs_cupti();
  return host;
}

void load(trace::Writer& writer) {
  const trace::NoCancellation guard;
  if (is_order_only()) {
    writer.notice(trace::NoticeKind::cupti_disabled);
    return;
  }
  // NVIDIA's tools come in through this variable, and some take CUPTI without subscribing.
  if (const char* const tool = std::getenv("CUDA_INJECTION64_PATH");
      tool != nullptr && *tool != '\0') {
    writer.notice(trace::NoticeKind::cupti_busy);
    return;
  }
  void* const start = in_collector(trace::start_collector_symbol);
  if (start == nullptr) {
    writer.notice(trace::NoticeKind::cupti_missing, 0, dlerror());
    return;
  }
  const trace::CollectorHost host =
      with_machine({.file = &writer.file(),
                    .now = now,
                    .ignore_this_thread = Recorder::ignore_this_thread,
                    .measured = sampler::measured,
                    .switched = sampler::switched});
  collector_pid = getpid();
  collector = reinterpret_cast<trace::StartCollector>(start)(&host);
  if (collector != nullptr) offer_cupti_to(*collector);
  // Registered after the driver's and CUPTI's own exit handlers, so it runs before them.
  std::atexit([] {
    sampler::stop();
    drain_collector();
    if (const auto* const own = own_collector()) own->stop();
  });
}

}  // namespace

void start_collector(Recorder& recorder) {
  static std::once_flag once;
  std::call_once(once, load, recorder->writer);
}

void count_launch(const trace::CountedLaunch& launch, trace::LaunchReport& report) {
  const trace::NoCancellation guard;
  const KeepDlerror kept;
  void* const count = in_collector(trace::count_launch_symbol);
  if (count == nullptr) {
    report.status = trace::LaunchReport::no_range_profiler;
    return launch.launch(launch.argument);
  }
  const trace::CollectorHost host = with_machine({});
  reinterpret_cast<trace::CountLaunch>(count)(&host, &launch, &report);
}

void watch_managed_memory() {
  const KeepDlerror kept;
  if (const auto* const own = own_collector()) own->watch_managed_memory();
}

void note_context_end() {
  if (const auto* const own = own_collector()) own->note_context_end();
}

void follow_window(const Recorder& recorder) {
  static std::atomic<bool> is_paused = false;
  const bool must_pause = !recorder.is_in_window();
  if (is_paused == must_pause) return;
  const trace::Collector* const own = own_collector();
  if (own == nullptr) return;
  const KeepDlerror kept;
  const trace::Nanos begin = now();
  // The flag changes last, so that no thread launches in the window before recording has resumed.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  own->pause(must_pause);
  if (!must_pause) sampler::note_resumption();
  is_paused = must_pause;
  recorder.write_stall(begin, now());
}

void drain_collector(trace::Nanos patience) {
  const trace::NoCancellation guard;
  // After a fault no work will end.
  if (const auto* const own = own_collector()) own->drain(has_faulted() ? 0 : patience);
}

}  // namespace gputrace::interpose::cuda
