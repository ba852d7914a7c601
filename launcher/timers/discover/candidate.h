// A trace shows reads of clocks and events, not subtractions. A candidate is a pair of places whose
// reads the program may have subtracted, with the intervals that it would have got.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <vector>

#include "launcher/support/arena.h"
#include "launcher/symbols/harness.h"
#include "launcher/timers/discover/thread_work.h"
#include "launcher/timers/discover/work_sums.h"

namespace gputrace {

struct Discovery;

/// One stack from which one thread reads one clock.
struct ClockSite {
  const Stack* stack = nullptr;
  std::vector<const ClockRead*> reads;
  /// The user's own code asked for the time, and not for a date.
  bool is_direct = false;
  /// The harness that reads it for the user, if any, and whether the read starts or stops its
  /// timer.
  const Harness* harness = nullptr;
  bool starts = false;
  bool stops = false;
};

struct Sample {
  /// If the read failed, what it left in the program's variable.
  double milliseconds = 0;
  WorkRange work;
};

struct Candidate {
  /// How much it looks like a timer, before the output is looked at.
  enum class Shape : std::uint8_t {
    /// An event pair, or two alternating reads in one function, with GPU work between them.
    gpu_timer,
    /// The same within an installed package. It counts only once its number is printed.
    package_timer,
    /// Two alternating reads in one function of the user's, with no GPU work between them.
    cpu_timer,
    /// Any other two places at which the user's code reads a clock, or the laps of a loop.
    user_reads,
    /// A place in the user's code paired with itself, or a library's reads around GPU work.
    possible,
    remote,
  };
  enum class Source : std::uint8_t { cuda_events, device_clock, host_clock, calendar_clock };

  const Discovery* process = nullptr;
  Shape shape = Shape::gpu_timer;
  Source source = Source::cuda_events;
  std::vector<Sample> samples;
  /// The harness that times the user's code with it, or null.
  const Harness* harness = nullptr;

  /// For events, one for each sample.
  std::vector<Run> event_runs;
  bool has_failed_reads = false;

  /// For a host clock.
  const ClockSite* start = nullptr;
  const ClockSite* stop = nullptr;
  /// One for each sample.
  std::vector<std::pair<const ClockRead*, const ClockRead*>> reads;
  /// The number of samples with no other direct read between their start and stop.
  std::uint32_t adjacent = 0;
  /// Its stop is read far more often than its start, as by a log, a progress bar or a watchdog.
  bool is_running_total = false;

  /// A timer that runs several kernels in turn also has a candidate for each kernel's runs, called
  /// a share. A share holds the whole timer, and the positions of its samples in that timer.
  const Candidate* parent = nullptr;
  std::vector<std::uint32_t> positions;

  /// Each sample covers a whole loop, and the harness prints the time per iteration.
  [[nodiscard]] bool is_a_harness_loop() const {
    return harness != nullptr && harness->divides_runs;
  }
  [[nodiscard]] const Candidate& whole() const { return parent != nullptr ? *parent : *this; }
  [[nodiscard]] std::uint32_t position_in_whole(std::uint32_t sample) const {
    return parent != nullptr ? positions[sample] : sample;
  }

  /// Equal for samples that do the same kind of work.
  using WorkKey = std::tuple<std::uint32_t, const Stack*, trace::Id, std::uint32_t>;
  [[nodiscard]] WorkKey work_key(std::uint32_t sample, bool with_size) const;

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(samples.size()); }
  /// When the program got a sample's value.
  [[nodiscard]] Nanos time_of(std::uint32_t sample) const;
  /// Whether any of the samples from `first` up to `last` times events, or holds GPU work or a
  /// wait.
  [[nodiscard]] bool involves_gpu(std::uint32_t first, std::uint32_t last) const;
  [[nodiscard]] std::vector<Run> runs() const;
  /// The stack of the call that stops it, or null.
  [[nodiscard]] const Stack* stop_stack() const;
};

/// The candidates of one process. They hold pointers into this object.
struct Discovery {
  explicit Discovery(const Timeline& own);
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;
  ~Discovery() = default;

  const Timeline& timeline;
  WorkSums sums;
  ThreadWork thread_work;
  Arena arena;
  std::pmr::deque<ClockSite> sites{&arena};
  /// The stacks of timers that lie on one line.
  std::deque<Stack> lines;
  std::pmr::deque<Candidate> candidates{&arena};
  /// The harnesses that read a clock or an event.
  std::set<const Harness*> harnesses;
};

std::set<const Harness*> harnesses_of(const std::deque<Discovery>& processes);

}  // namespace gputrace
