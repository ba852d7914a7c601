#include "launcher/timeline/gaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <system_error>

#include "launcher/support/text.h"
#include "launcher/timeline/failures.h"
#include "trace/cuda_status.h"
#include "trace/cupti_places.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

using trace::NoticeKind;

std::optional<Gap> gap_of(const trace::NoticeText& notice, const trace::Process& process,
                          const Timeline& timeline) {
  switch (notice.kind) {
    case NoticeKind::driver_wanted:
      if (process.has(NoticeKind::driver_found) || process.has(NoticeKind::driver_started)) break;
      return Gap{
          "no-driver",
          "The NVIDIA driver (libcuda.so.1) was looked for and not found, so "
          "nothing ran on a GPU.",
          "run it on a machine with an NVIDIA GPU and driver; in a container, pass --gpus all",
          true};
    case NoticeKind::driver_started:
      if (notice.value == 0 || !timeline.threads.empty()) break;
      return Gap{
          "no-driver",
          fmt::format("The NVIDIA driver did not start: cuInit returned {}.",
                      status_name(static_cast<int>(notice.value))),
          "check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it"};
    case NoticeKind::opencl_wanted:
      if (process.has(NoticeKind::opencl_found) || process.has(NoticeKind::no_platform)) break;
      return Gap{"no-opencl",
                 "The program looked for an OpenCL loader (libOpenCL.so) and found none.",
                 "install a loader (ocl-icd-libopencl1) and a driver for the device", true};
    case NoticeKind::no_platform:
      return Gap{"no-opencl", "The OpenCL loader found no platform, so nothing ran on a device.",
                 "install the device's OpenCL driver, or pocl-opencl-icd for the CPU; check "
                 "OCL_ICD_VENDORS",
                 true};
    case NoticeKind::unknown_entry_point:
      return Gap{
          "unknown-call",
          fmt::format("The driver has a version of {} that gputrace does not know. Its calls "
                      "were passed on unseen.",
                      notice.text),
          "use a newer gputrace"};
    case NoticeKind::unknown_called:
      if (timeline.unknown_calls.empty()) break;
      return Gap{"unknown-call",
                 fmt::format("The program called {}, and gputrace does not know what that call "
                             "does. The timers around it cannot be verified.",
                             notice.text),
                 "use a newer gputrace"};
    case NoticeKind::other_namespace:
      return Gap{"unseen-library",
                 fmt::format("The program loaded {} with dlmopen, into a namespace whose GPU calls "
                             "and clock reads cannot be seen.",
                             notice.text),
                 "load it with dlopen, with RTLD_DEEPBIND if it must keep its own symbols"};
    case NoticeKind::not_hooked:
      return Gap{"unseen-library",
                 fmt::format("A library's calls of {} could not be intercepted.", notice.text),
                 "load fewer libraries, or run outside a sandbox that forbids mprotect"};
    case NoticeKind::driver_unseen:
      return Gap{"unseen-library",
                 "The program started the NVIDIA driver by a way that gputrace does not intercept, "
                 "so its GPU calls were not seen.",
                 "reach the driver by linking, dlsym or cuGetProcAddress, or use a newer gputrace"};
    case NoticeKind::cupti_missing:
      return Gap{"no-cupti",
                 fmt::format("CUPTI could not be loaded ({}), so there are no GPU times and only "
                             "order was checked.",
                             notice.text),
                 fmt::format("run `{}`, or set {} to the path of libcupti.so",
                             trace::command_for_cupti(notice.value), environment::cupti)};
    case NoticeKind::cupti_error:
      return Gap{"cupti-error",
                 fmt::format("CUPTI failed ({}), so GPU times are missing.", notice.text),
                 fmt::format("set {} to a CUPTI that suits this driver and GPU, or use --no-cupti",
                             environment::cupti)};
    case NoticeKind::cupti_busy:
      return Gap{"cupti-in-use",
                 "Another CUDA tool holds CUPTI, so there are no GPU times and only order was "
                 "checked.",
                 "run without the other profiler or debugger"};
    case NoticeKind::cupti_dropped:
      return Gap{"records-dropped", "CUPTI dropped records, so some GPU times are missing.",
                 "free some host and device memory"};
    case NoticeKind::unknown_python:
      return Gap{"unknown-python",
                 fmt::format("The frames of Python {} cannot be read, so Python's lines, its "
                             "host timers and the full values of its numbers are not seen.",
                             notice.text.substr(0, notice.text.find(" ("))),
                 "use CPython 3.9 or later, or a newer gputrace"};
    case NoticeKind::unknown_python_values:
      return Gap{"unknown-python",
                 fmt::format("The floats that Python {} formats and divides cannot be seen, so its "
                             "numbers are judged by their printed digits.",
                             notice.text.substr(0, notice.text.find(" ("))),
                 "use CPython 3.9 or later, or a newer gputrace"};
    case NoticeKind::partial:
      if (!timeline.work.empty()) break;
      return Gap{"nothing-recorded",
                 "No GPU work was submitted in the part of the run that was recorded.",
                 "check --delay, --duration and --capture-range", true};
    case NoticeKind::cupti_handed_over:
    case NoticeKind::device:
    case NoticeKind::driver_found:
    case NoticeKind::opencl_found:
    case NoticeKind::cupti_disabled:
    case NoticeKind::launch_blocking:
    case NoticeKind::rank:
    case NoticeKind::opencl_vendor:
      break;
  }
  return {};
}

std::optional<Gap> missing_times_gap(const RecordedProcess& recorded, const Timeline& timeline) {
  if (recorded.is_truncated) return {};
  const trace::Process& process = recorded.records;
  for (const NoticeKind cause : {NoticeKind::cupti_disabled, NoticeKind::cupti_missing,
                                 NoticeKind::cupti_error, NoticeKind::cupti_busy}) {
    if (process.has(cause)) return {};
  }
  const auto missing =
      std::ranges::count_if(timeline.work, [](const Work& work) { return !work.has_gpu_times; });
  if (missing == 0) return {};
  const auto gap = [&](std::string_view cause, const char* remedy) {
    return Gap{"gpu-times-missing",
               fmt::format("There are no GPU times for {} of {}: {}.", missing,
                           counted(timeline.work.size(), "submission"), cause),
               remedy};
  };
  if (std::ranges::all_of(timeline.work, [](const Work& work) {
        return work.has_gpu_times || work.is_unsampled;
      })) {
    return gap("they were new while a long loop was being sampled, and only order was checked",
               "run with --every-kernel");
  }
  if (process.has(NoticeKind::cupti_handed_over)) {
    Gap handed_over = gap("the program's own profiler had CUPTI then, and only order was checked",
                          "run without that profiler");
    handed_over.kind = "cupti-in-use";
    return handed_over;
  }
  if (std::ranges::count(timeline.failures, Failure::Kind::faulted, &Failure::kind) > 0) {
    return gap("they were lost when a kernel faulted", "fix the fault");
  }
  if (recorded.is_still_running)
    return gap("the process has not saved them yet", "report again later");
  if (process.header.exited == 0) {
    return gap("the process ended abruptly, before they were saved",
               "let the program exit normally");
  }
  return gap("none came, as happens when work is still running after the program's end",
             "wait for the GPU before the program ends");
}

}  // namespace

std::vector<Gap> find_gaps(const RecordedProcess& recorded, const Timeline& timeline) {
  const trace::Process& process = recorded.records;
  std::vector<Gap> gaps;
  for (const trace::NoticeText& notice : process.notices) {
    if (auto gap = gap_of(notice, process, timeline)) gaps.push_back(std::move(*gap));
  }
  const char* const make_room = "make room in the trace folder, or set TMPDIR to another";
  if (const int error = process.header.write_error; error == trace::over_size_limit) {
    gaps.push_back(
        {"size-limit", "Recording stopped early, when the trace reached its size limit.",
         "raise --max-trace-size, or record part of the run with --duration or --capture-range"});
  } else if (error != 0) {
    gaps.push_back(
        {"calls-lost",
         fmt::format("Recording stopped early: {}.", std::generic_category().message(error)),
         make_room});
  } else if (process.damaged) {
    gaps.push_back({"calls-lost", "Part of a trace file is missing or damaged.", make_room});
  } else if (auto gap = missing_times_gap(recorded, timeline)) {
    gaps.push_back(std::move(*gap));
  }
  const bool has_all_calls = !timeline.lacks_calls && timeline.unknown_calls.empty();
  if (timeline.unjoined_copies > 0 && has_all_calls) {
    gaps.push_back({"unseen-launches",
                    fmt::format("The GPU ran {} that no intercepted call submitted.",
                                counted(timeline.unjoined_copies, "transfer")),
                    "time them in the kernel table; the timers leave them out"});
  }
  if (timeline.unjoined_kernels > 0 && has_all_calls) {
    gaps.push_back({"unseen-launches",
                    fmt::format("The GPU ran {} that no intercepted call launched.",
                                counted(timeline.unjoined_kernels, "kernel")),
                    "time them in the kernel table; the timers leave them out"});
  }
  if (std::ranges::any_of(timeline.failures, silences_launches)) {
    gaps.push_back({"unseen-launches",
                    "Launches of a kernel that failed to load never reach the driver, so any later "
                    "timer may hold one.",
                    "build for this GPU and driver"});
  }
  if ((process.has(NoticeKind::driver_started) || !timeline.threads.empty()) &&
      recorded.is_still_running) {
    gaps.push_back({"still-running",
                    fmt::format("Process {} is still running, and its later calls are not in this "
                                "report.",
                                process.header.pid),
                    "report again when it has ended, or make the program wait for it"});
  }
  return gaps;
}

}  // namespace gputrace
