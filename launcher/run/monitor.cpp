#include "launcher/run/monitor.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <map>
#include <thread>
#include <utility>

#include "launcher/support/child_signal.h"
#include "launcher/support/close_from.h"
#include "launcher/support/library.h"
#include "launcher/timeline/conditions.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

using namespace std::chrono_literals;

/// How many of the program's processes use each GPU, by its UUID.
std::map<std::string, unsigned> devices_in(const std::filesystem::path& folder) {
  std::map<std::string, unsigned> devices;
  constexpr std::string_view prefix = environment::device_prefix;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().stem();
    if (name.starts_with(prefix)) ++devices[name.substr(prefix.size())];
  }
  return devices;
}

// The toolkit's header for NVML is optional, and these few calls take only scalars.
ConditionSample sample(const Library& nvml, const std::string& uuid, unsigned own_processes) {
  constexpr int sm_clock = 1;
  void* device = nullptr;
  ConditionSample found{.time = std::chrono::steady_clock::now().time_since_epoch() / 1ns};
  if (nvml.call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) != 0 ||
      nvml.call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &found.throttle_bits) != 0) {
    throw std::runtime_error("NVML does not answer for this GPU");
  }
  nvml.call("nvmlDeviceGetClockInfo", device, sm_clock, &found.sm_mhz);
  // Under MIG the clocks are the whole GPU's, but its other processes run in other instances.
  unsigned is_split = 0;
  unsigned will_be_split = 0;
  if (nvml.call("nvmlDeviceGetMigMode", device, &is_split, &will_be_split) == 0 && is_split != 0)
    return found;
  // Processes are counted, since their ids mean nothing inside a container.
  unsigned processes = 0;
  nvml.call("nvmlDeviceGetComputeRunningProcesses_v3", device, &processes, nullptr);
  found.other_processes = processes - std::min(processes, own_processes);
  return found;
}

[[noreturn]] void watch(const std::filesystem::path& folder) {
  std::ofstream file;
  try {
    while (devices_in(folder).empty()) std::this_thread::sleep_for(20ms);
    file.open(folder / environment::conditions_file);
    const Library nvml("libnvidia-ml.so.1");
    if (const int status = nvml.call("nvmlInit_v2"); status != 0) {
      throw std::runtime_error(fmt::format("NVML did not start (error {})", status));
    }
    for (;; std::this_thread::sleep_for(std::chrono::nanoseconds(sampling_period))) {
      for (const auto& [uuid, processes] : devices_in(folder))
        file << line_of(sample(nvml, uuid, processes)) << std::flush;
    }
  } catch (const std::exception& error) {
    file << error.what() << '\n' << std::flush;
  }
  _exit(0);
}

}  // namespace

Monitor::Monitor(const std::filesystem::path& trace_folder) : process_(getpid()) {
  const pid_t launcher = std::exchange(process_, fork());
  if (process_ != 0) return;
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  prctl(PR_SET_NAME, "gputrace-nvml");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != launcher) _exit(0);
  close_from(0);
  watch(trace_folder);
}

Monitor::~Monitor() { signal_child(process_, SIGKILL); }

}  // namespace gputrace
