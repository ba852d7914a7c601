// Chooses the launches that stand for all those of some runs, and adds up what `verify` has found
// out about them.
//
// Launches are of one kind if they have the same stack, kernel and number of blocks. One of each
// kind is inspected, whose length is typical.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

struct LaunchSample {
  /// The fingerprint that identifies the launch in the plan for the inspected run.
  std::uint64_t place = 0;
  Nanos length = 0;
  /// The number of launches of its kind, and their lengths' sum.
  double launches = 0;
  double nanoseconds = 0;
};

/// The counters' sums over some runs.
struct CountedWork {
  trace::Counted bytes;
  trace::Counted flops;
  trace::Precision precision{};
  /// The sampled launches last long enough to represent the others of their kind.
  bool is_telling = true;
};

class Samples {
 public:
  explicit Samples(std::span<const Rerun> reruns);

  [[nodiscard]] bool has_results() const { return !results_.empty(); }

  /// Empty if some kernel cannot be inspected by itself.
  std::vector<LaunchSample> of(std::span<const MeasuredRun> runs);

  /// Nothing unless all the samples were counted.
  [[nodiscard]] std::optional<CountedWork> counted(std::span<const LaunchSample> samples) const;
  /// Whether most of their time goes to matrix products with an input of zeros.
  [[nodiscard]] bool are_on_zeros(std::span<const LaunchSample> samples) const;

 private:
  std::uint64_t place_of(const Timeline& timeline, WorkIndex launch);

  std::unordered_map<std::uint64_t, const trace::LaunchReport*> results_;
  std::unordered_map<const Stack*, std::uint64_t> fingerprints_;
  /// For each piece of work, the number of earlier launches with the same stack and number of
  /// blocks.
  std::map<const Timeline*, std::vector<std::uint32_t>> earlier_;
};

}  // namespace gputrace
