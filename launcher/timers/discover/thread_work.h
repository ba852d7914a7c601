// Relates a thread's clock reads to the GPU: whose work it is, and what the thread waited for.
#pragma once

#include <map>

#include "launcher/support/index_list.h"
#include "launcher/timers/discover/run.h"

namespace gputrace {

class ThreadWork {
 public:
  explicit ThreadWork(const Timeline& timeline);

  /// True if a timer on `thread` should count what `other` launches from `start` to `stop`. That
  /// holds for the thread itself, for a framework's helper such as PyTorch's backward thread, and
  /// for a worker that lives within that time.
  [[nodiscard]] bool should_count(std::uint32_t thread, std::uint32_t other, Nanos start,
                                  Nanos stop) const;

  /// Whether GPU work was submitted or waited for, on the reading thread's behalf, between two
  /// reads.
  [[nodiscard]] bool holds_between(const ClockRead& start, const ClockRead& stop) const;

  /// The kernels of threads that `thread` started between `start` and `stop`, and whose first
  /// kernel had not finished by `stop`. A framework's threads are left out.
  [[nodiscard]] std::vector<WorkIndex> left_to_threads(std::uint32_t thread, Nanos start,
                                                       Nanos stop) const;

  /// The thread's waits that ended between two times.
  [[nodiscard]] std::span<const Wait> waits(std::uint32_t thread, Nanos start, Nanos stop) const;
  /// The work that the host learnt to be done between two times.
  [[nodiscard]] IndexList::Part completed(Nanos start, Nanos stop) const;

 private:
  [[nodiscard]] bool is_helper(std::uint32_t thread) const;

  const Timeline& timeline_;
  std::map<std::uint32_t, IndexList> work_by_thread_;
  IndexList by_completion_;
  mutable std::map<std::uint32_t, bool> helpers_;
  Nanos silenced_from_ = never;
};

}  // namespace gputrace
