// This stage checks the count of work in a rate or a mean. A tie gives the number's time, and so
// the count that the program used. That is held against what its runs were seen to do:
//
//   rounds.h    the rounds of a loop, for a mean or a rate of steps
//   contents.h  the bytes of transfers, and the operations of matrix products
//   samples.h   the hardware's counters, and the products' inputs, under `verify`
//   sides.h     the other side, for a ratio
//   peaks.h     what the card can do at all
//
// A count is called wrong only if the runs hold nothing else that it could be a count of. limits.h
// has the thresholds.
#pragma once

#include "launcher/counts/check.h"
#include "launcher/counts/contents.h"
#include "launcher/counts/limits.h"
#include "launcher/counts/peaks.h"
#include "launcher/counts/samples.h"
#include "launcher/ties/claims.h"

namespace gputrace {

class WorkCounter {
 public:
  WorkCounter(std::span<const Timeline* const> timelines, std::span<const Rerun> reruns);

  /// Takes a tied claim, and all the runs of the formula's candidate.
  CheckedWork check(const Claim& claim, const Formula& formula,
                    std::span<const MeasuredRun> all_runs);

  /// For a ratio, with the runs of its two sides. Null once limits::visits is used up.
  std::shared_ptr<const Audit> audit(const Claim& claim,
                                     const std::array<std::span<const MeasuredRun>, 2>& runs);

  struct Inspection {
    /// Bits of trace::action.
    std::uint64_t action = 0;
    std::vector<std::uint64_t> launches;
  };
  /// What a later run could still find out about a claim.
  Inspection launches_to_inspect(const Claim& claim, std::span<const MeasuredRun> all_runs,
                                 bool with_counters);

 private:
  /// What a series' unit counts.
  struct Measure {
    Quantity quantity{};
    bool may_be_bits = false;
    bool is_frames = false;
  };

  Measure measure_of(const Series& series);
  /// Nothing if the runs cannot be counted, or limits::visits is used up.
  std::optional<Contents> contents_behind(const Claim& claim, const Formula& formula,
                                          std::span<const MeasuredRun> runs);
  bool can_visit(std::span<const MeasuredRun> runs);
  std::optional<Peak> peak_for(const Claim& claim, std::span<const MeasuredRun> runs,
                               trace::Precision counted);

  Peaks peaks_;
  Samples samples_;
  /// Several processes use a GPU, so a count may be the sum of their work.
  bool has_several_processes_ = false;
  std::unordered_map<const Series*, Measure> measures_;
  std::int64_t visits_left_ = limits::visits;
};

}  // namespace gputrace
