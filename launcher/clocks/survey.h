// What `gputrace clocks` finds out about a machine's timers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gputrace::clocks {

struct HostClock {
  std::string name;
  /// The smallest step that the clock was seen to take, or else its stated resolution.
  double resolution_ns = 0;
  double read_ns = 0;
};

/// One SM's counters, all read at one signal.
struct SmReading {
  std::uint64_t sm = 0;
  std::uint64_t cycles = 0;
  std::uint64_t global_ns = 0;
};

struct SmOffset {
  std::uint64_t sm = 0;
  /// Ahead of the SM whose counter is furthest behind.
  std::uint64_t cycles = 0;
  /// SMs of one group share a counter.
  std::size_t group = 0;
};

struct SmCounters {
  /// By SM.
  std::vector<SmOffset> offsets;
  std::size_t groups = 0;
  std::uint64_t spread_cycles = 0;
  std::uint64_t global_spread_ns = 0;
};

SmCounters compare_counters(std::vector<SmReading> readings);

struct Method {
  std::string name;
  /// What it adds to a kernel's time, or its resolution if that is more.
  double error_ns = 0;

  /// The shortest kernel that it times to within 5%.
  [[nodiscard]] double shortest_ns() const { return error_ns * 20; }
};

struct CudaDevice {
  std::string name;
  std::size_t sm_count = 0;
  SmCounters counters;
  double cycles_per_second = 0;
  double global_tick_ns = 0;
  double event_resolution_ns = 0;
  /// What a pair of events reads with nothing between them.
  double event_floor_ns = 0;
  /// How long a launch call takes, and how much longer than its kernel a wait for it takes.
  double launch_ns = 0;
  double wait_ns = 0;
  std::vector<Method> methods;
};

struct OpenClDevice {
  std::string name;
  double resolution_ns = 0;
};

struct Survey {
  std::vector<HostClock> host;
  std::vector<CudaDevice> cuda;
  std::vector<OpenClDevice> opencl;
  /// Why devices are missing.
  std::vector<std::string> problems;
};

/// Each of these adds its part, or a problem.
void survey_host(Survey& survey);
void survey_cuda(Survey& survey);
void survey_opencl(Survey& survey);

}  // namespace gputrace::clocks
