// Answers questions about any range of a timeline's work without visiting all of it, since a
// program may time a million overlapping ranges from one start.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <span>
#include <unordered_map>

#include "launcher/support/index_list.h"
#include "launcher/timers/discover/run.h"

namespace gputrace {

/// The union of some activities.
struct Coverage {
  Nanos busy = 0;
  Nanos first_start = never;
  Nanos last_end = 0;

  /// Adds activities that do not overlap those already added.
  void add(const Coverage& other);
};

class WorkSums {
 public:
  explicit WorkSums(const Timeline& timeline);

  [[nodiscard]] WorkCount count(WorkRange range) const;
  [[nodiscard]] bool has_estimates(WorkRange range) const { return unsampled_.within(range) > 0; }
  /// How much of the range was submitted from the same place and thread as `example`.
  [[nodiscard]] std::uint32_t repeats(WorkRange range, WorkIndex example) const;
  /// The indices of the work that `repeats` counts.
  [[nodiscard]] IndexList::Part repeats_of(WorkRange range, WorkIndex example) const;
  /// The union of the range's activities, or nothing if some work has no GPU times. `excluded` is
  /// sorted.
  [[nodiscard]] std::optional<Coverage> cover(WorkRange range,
                                              std::span<const WorkIndex> excluded = {}) const;
  /// The work that the host did not know to be done at `time`.
  [[nodiscard]] std::vector<WorkIndex> outstanding(WorkRange range, Nanos time) const;

 private:
  /// A position that no activity spans: earlier work all ends before any later work starts.
  struct Cut {
    WorkIndex position = 0;
    Nanos last_end_before = 0;
    Nanos busy_before = 0;
    Nanos first_start_after = never;
  };
  /// Counts the work of one sort, at two bits for each piece of work.
  class Tally {
   public:
    void add(bool counts);
    [[nodiscard]] std::uint32_t within(WorkRange range) const {
      return before(range.last) - before(range.first);
    }

   private:
    static constexpr WorkIndex width = 64;
    struct Block {
      std::uint64_t bits = 0;
      std::uint32_t before = 0;
    };

    [[nodiscard]] std::uint32_t before(WorkIndex position) const;

    std::vector<Block> blocks_{Block{}};
    WorkIndex size_ = 0;
  };
  static constexpr WorkIndex block_size = 128;

  void cover_cuts();
  [[nodiscard]] Coverage cover_directly(WorkRange range,
                                        std::span<const WorkIndex> excluded = {}) const;

  const Timeline& timeline_;
  Tally computing_;
  Tally untimed_;
  Tally unsampled_;
  std::vector<Nanos> block_completed_at_;
  std::vector<Cut> cuts_{Cut{}};
  using Origin = std::pair<const Stack*, std::uint32_t>;
  /// The work of each stack and thread.
  std::unordered_map<Origin, IndexList, boost::hash<Origin>> by_origin_;
};

}  // namespace gputrace
