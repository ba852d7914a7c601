// The ties that have been made, and what they suggest about the next.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "launcher/claims/numbers.h"
#include "launcher/claims/tie.h"

namespace gputrace {

/// One printed number.
struct Place {
  const Series* series = nullptr;
  std::uint32_t position = 0;

  [[nodiscard]] const PrintedNumber& number() const { return series->numbers[position]; }
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> order() const {
    return {number().line, number().offset};
  }
};

class TiedSoFar {
 public:
  struct Entry {
    Place place;
    Tie tie;
    /// The one before it in its line.
    const Entry* previous = nullptr;

    [[nodiscard]] bool is_explained_time() const {
      return place.series->kind != Meaning::Kind::rate && tie.basis != Tie::Basis::presumed;
    }
  };

  /// What stands around a number, in the output and among the timers.
  struct Surroundings {
    std::uint32_t line = 0;
    /// In its line, and in the three on either side.
    std::vector<const Entry*> near;
    /// The first unprinted run of a likely timer since the run of the number before.
    std::optional<Formula> next;
  };

  void add(Place place, Tie tie);
  /// Null if it is not tied.
  [[nodiscard]] const Tie* at(Place place) const;
  [[nodiscard]] bool has_any(const Series& series) const { return by_series_.contains(&series); }
  [[nodiscard]] std::deque<Entry>& entries() { return entries_; }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::vector<const Entry*> in_lines(std::uint32_t line, std::uint32_t before,
                                                   std::uint32_t after) const;

  /// The candidates that the program is taken to subtract, whether or not it prints them.
  void set_likely(std::vector<const Candidate*> likely);
  [[nodiscard]] std::span<const Candidate* const> likely() const { return likely_; }
  [[nodiscard]] bool is_printed(const Candidate& candidate) const {
    return printed_.contains(&candidate);
  }

  [[nodiscard]] Surroundings surroundings_of(Place place) const;

  // The weights of runs that something points to. Any others have 1.
  static constexpr double same_line = 0.03;
  static constexpr double next_in_turn = 0.04;
  static constexpr double near_line = 0.15;
  static constexpr double unprinted_timer = 0.2;
  static constexpr double unprinted_shape = 0.5;

  /// How much less of a coincidence a fit to these runs is, at that place.
  [[nodiscard]] double weight_of(const Formula& runs, const Surroundings& around) const;

 private:
  void mark_printed(const Formula& formula);
  [[nodiscard]] bool is_printed(const Candidate& candidate, std::uint32_t sample) const;

  std::deque<Entry> entries_;
  std::unordered_map<const Series*, std::vector<const Entry*>> by_series_;
  std::vector<const Entry*> last_in_line_;
  std::unordered_map<const Candidate*, std::vector<bool>> printed_;
  std::vector<const Candidate*> likely_;
  std::unordered_set<const Candidate*> is_likely_;
};

}  // namespace gputrace
