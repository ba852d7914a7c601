// Looks for the runs that one number, or one series, comes from.
//
// Any number equals some summary of some candidate if enough are tried. So a fit is scored by the
// chance that an unrelated number would fit as well, times how rare a thing to print it is. The
// weights and limits are set by hand; docs/claims.md gives how often they lead to a wrong tie.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "launcher/claims/series_fit.h"
#include "launcher/claims/tied_so_far.h"

namespace gputrace {

enum class Standard : std::uint8_t {
  /// The fit must be convincing by itself.
  strict,
  /// Its neighbours, and the timers that are still unprinted, may speak for it.
  in_context,
};

class Search {
 public:
  Search(const Pool& pool, const TiedSoFar& tied, const std::deque<Series>& output);

  [[nodiscard]] std::optional<Tie> for_number(Place place, Hypothesis hypothesis,
                                              Standard standard) const;

  /// These give a tie for each number, or none.
  std::vector<Tie> for_series(const Series& series, Hypothesis hypothesis, Standard standard);
  /// For rates that are printed beside the times that they come from: in the same line or, if
  /// `looks_around`, in the lines next to it.
  [[nodiscard]] std::vector<Tie> among_neighbours(const Series& series, Standard standard,
                                                  bool looks_around) const;

 private:
  [[nodiscard]] double limit_for(const Series& series, Standard standard) const;
  /// The same for one of a series' numbers, which all get a try.
  [[nodiscard]] double limit_for_one(const Series& series, Hypothesis hypothesis,
                                     Standard standard) const;
  /// Whether the program was about to print these runs anyway.
  [[nodiscard]] bool is_expected(const Formula& runs, double weight) const;
  [[nodiscard]] double rarity_at(const Summary& summary, const Series& series, double weight,
                                 Standard standard, double strictness) const;
  /// `own` receives summaries that the pool does not have.
  std::vector<const Summary*> summaries_for(const Fitter& fitter, Hypothesis hypothesis,
                                            Standard standard,
                                            const TiedSoFar::Surroundings& around,
                                            std::deque<Summary>& own) const;

  const Pool& pool_;
  const TiedSoFar& tied_;
  InOrder in_order_{pool_};
  double unlabelled_series_ = 0;
};

}  // namespace gputrace
