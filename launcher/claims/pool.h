// Every time that the program might have printed, ready to be looked up.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "launcher/claims/fit.h"

namespace gputrace {

struct Block {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// Cuts a candidate's samples where their work changes, or where other work comes between two, as
/// between the sizes of a sweep. Empty if there are too many such places, or none.
std::vector<Block> natural_blocks(const Candidate& candidate);

class Pool {
 public:
  Pool(const std::deque<Discovery>& processes, const std::deque<Series>& output);

  [[nodiscard]] std::span<const Candidate* const> candidates() const { return candidates_; }
  [[nodiscard]] std::span<const double> percentiles() const { return percentiles_; }

  /// How much less likely the summary is, under this label, than a program's only timer.
  [[nodiscard]] double rarity_of(const Summary& summary, const Label& label) const;

  /// Adds the summaries that lie nearest the middles of the windows.
  void add_near(std::span<const Window> windows, std::vector<const Summary*>& found) const;

  /// Adds the candidate's summaries up to a rarity, the likeliest first.
  void add_likely(const Candidate& candidate, double rarity,
                  std::vector<const Summary*>& found) const;

 private:
  void add(const Candidate& candidate);

  std::vector<const Candidate*> candidates_;
  std::vector<double> percentiles_;
  /// For each shape, how many candidates compete.
  std::array<double, 6> rivals_{};
  std::unordered_map<const Candidate*, std::vector<Summary>> summaries_;
  /// By value. The rare ones are kept apart, so that they do not crowd the others out of a search.
  using Entry = std::pair<double, const Summary*>;
  std::array<std::vector<Entry>, 2> by_value_;
};

}  // namespace gputrace
