// Every time that the program might have printed, ready to be looked up.
//
// Any number equals some formula if enough are tried. So the times are sorted into families, from
// the plainest formulas of the likeliest timers to the most contrived. A fit in one family has to
// be beyond chance among all the times of that family and of those before it.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "launcher/output/numbers.h"
#include "launcher/ties/chance.h"
#include "launcher/ties/formula.h"

namespace gputrace {

inline constexpr Steps family_count = 6;

struct Block {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// Cuts a candidate's samples where their work changes, or where other work comes between two, as
/// between the sizes of a sweep. Empty if there are too many such places, or none.
std::vector<Block> natural_blocks(const Candidate& candidate);

class Pool {
 public:
  /// `likely` are the candidates that have the shape of a timer.
  Pool(const std::deque<Discovery>& processes, std::span<const Candidate* const> likely,
       const std::deque<Series>& output);

  [[nodiscard]] std::span<const Candidate* const> candidates() const { return candidates_; }
  [[nodiscard]] std::span<const Candidate* const> likely() const { return likely_; }
  [[nodiscard]] std::span<const double> percentiles() const { return percentiles_; }

  /// The family of a candidate's plainest formula. Each step of a formula adds one.
  [[nodiscard]] Steps steps_of(const Candidate& candidate) const;
  [[nodiscard]] std::span<const Summary> family(Steps steps) const {
    return families_.at(static_cast<std::size_t>(steps)).summaries;
  }
  /// The chance that an unrelated number lies in a window of this relative width around some time
  /// of this family, or of an earlier one.
  [[nodiscard]] double chance(double width, Steps steps) const;

  /// Visits the family's times that lie nearest to `milliseconds`, and within `reach` of it.
  void visit_near(double milliseconds, double reach, Steps steps,
                  const std::function<void(const Summary&)>& visit) const;
  /// The single run of a likely timer that ended last before `time`. Null if there is none.
  [[nodiscard]] const Summary* last_run_before(Nanos time) const;

 private:
  struct Family {
    std::vector<Summary> summaries;
    std::vector<std::pair<double, const Summary*>> by_value;
    ValueSet coverage;
  };

  void add(const Candidate& candidate);
  void add_sums();
  void add(Summary summary, Steps steps);
  void index_single_runs();

  std::vector<const Candidate*> candidates_;
  std::vector<const Candidate*> likely_;
  std::set<const Candidate*> is_likely_;
  std::vector<double> percentiles_;
  std::array<Family, family_count> families_;
  std::vector<std::pair<Nanos, const Summary*>> runs_by_end_;
};

}  // namespace gputrace
