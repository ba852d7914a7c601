// Tells when a program has repeated the same short launches for so long that measuring more of them
// would show nothing new.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>

#include "libinterpose/stack/key_table.h"
#include "trace/records.h"

namespace gputrace::interpose::sampling {

/// Nothing is sampled before a process has submitted this much work.
inline constexpr std::uint64_t fewest_launches = 20'000;

/// Is equal for work by one kernel whose sizes differ by a quarter at most.
constexpr std::uint64_t form_of(std::uint64_t kernel, std::uint64_t size) {
  const int dropped = std::max(static_cast<int>(std::bit_width(size)) - 3, 0);
  return mix(mix(0, kernel), size >> dropped << dropped);
}

/// Only `add_device_time` may be called without a lock.
class Repeats {
 public:
  /// The number that stands for a form in the trace. Zero means work that cannot be identified,
  /// which never counts as measured enough.
  std::uint16_t shape_of(std::uint64_t form);

  /// Call it before submitting. Starts over unless such work has been measured often enough.
  void expect(const trace::Call& work, trace::Nanos time);
  void note(const trace::Call& work, trace::Nanos time, bool is_measured);
  void add_device_time(std::uint64_t pieces, trace::Nanos busy);
  /// Something new has appeared.
  void start_over(trace::Nanos time);

  /// Whether measuring can stop.
  [[nodiscard]] bool is_settled() const { return is_settled_; }
  /// When it last started over.
  [[nodiscard]] trace::Nanos since() const { return since_; }

 private:
  static constexpr std::uint64_t shortest_streak = 2'000;

  [[nodiscard]] bool is_familiar(const trace::Call& work);
  [[nodiscard]] bool is_launch_bound() const;
  void back_off(trace::Nanos time);

  LoopTable<std::uint16_t> shapes_;
  std::uint16_t last_shape_ = 0;
  /// By stack and shape.
  LoopTable<std::uint8_t> times_measured_;
  std::uint64_t launches_ = 0;

  /// The launches since the last start_over, all of kinds that have been measured often enough.
  std::uint64_t streak_ = 0;
  std::uint64_t streak_needed_ = shortest_streak;
  trace::Nanos since_ = 0;
  /// The mean time from one launch of the streak to the next.
  trace::Nanos pace_ = 0;
  trace::Nanos last_measured_ = 0;
  /// The pace is checked over laps of `launches_in_lap` launches.
  trace::Nanos lap_start_ = 0;
  trace::Nanos lap_launches_ = 0;
  bool is_settled_ = false;

  /// What the device has reported since it last started over.
  std::atomic<std::uint64_t> pieces_ = 0;
  std::atomic<trace::Nanos> busy_ = 0;
};

}  // namespace gputrace::interpose::sampling
