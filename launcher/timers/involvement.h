// Relates a thread's clock reads to the GPU: whose work it is, and what the thread waited for.
#pragma once

#include <map>

#include "launcher/timers/timer.h"

namespace gputrace {

class Involvement {
 public:
  explicit Involvement(const Timeline& timeline);

  /// Whether `thread` answers, from `start` to `stop`, for the work of `other`. It does for itself,
  /// for a framework's helper (PyTorch's `backward()` launches from one), and for a worker that
  /// lives within that time.
  bool answers_for(std::uint32_t thread, std::uint32_t other, Nanos start, Nanos stop);

  /// Whether GPU work was submitted or waited for, on the reading thread's behalf, between two
  /// reads.
  bool holds_between(const ClockRead& start, const ClockRead& stop);

  /// The thread's waits that ended between two times.
  [[nodiscard]] std::span<const Wait> waits(std::uint32_t thread, Nanos start, Nanos stop) const;
  /// The work that the host learnt to be done between two times.
  [[nodiscard]] std::span<const WorkIndex> completed(Nanos start, Nanos stop) const;

 private:
  bool is_helper(std::uint32_t thread);

  const Timeline& timeline_;
  std::map<std::uint32_t, std::vector<WorkIndex>> work_by_thread_;
  std::vector<WorkIndex> by_completion_;
  std::map<std::uint32_t, bool> helpers_;
  Nanos silenced_from_ = never;
};

}  // namespace gputrace
