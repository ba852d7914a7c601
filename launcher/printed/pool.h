// Every value that the program might have printed, ready to be looked up.
#pragma once

#include <limits>
#include <span>

#include "launcher/printed/fit.h"

namespace gputrace {

struct Fit {
  /// That it is a coincidence, given all else that was tried.
  double chance = std::numeric_limits<double>::infinity();
  Candidate* candidate = nullptr;
  Summary summary;
  const Unit* unit = nullptr;
};

class Pool {
 public:
  /// `labelled_series` is how many series of the output have a time unit.
  Pool(std::span<Candidate* const> candidates, std::size_t labelled_series);

  /// The best fit of one number by itself.
  [[nodiscard]] Fit fit(const PrintedNumber& number, Units units) const;
  /// Fits a series, in order, to one summary of successive blocks of a candidate's samples. Gives a
  /// fit for each number, or none.
  [[nodiscard]] std::vector<Fit> fit_in_order(const Series& series, Units units) const;
  [[nodiscard]] bool has_value_within(double low_ms, double high_ms) const;

 private:
  struct Entry {
    double milliseconds;
    Candidate* candidate;
    Summary summary;
  };

  void add(Candidate& candidate);
  [[nodiscard]] Fit fit_to(std::span<const Claim> claims, Candidate& candidate,
                           const Summary& summary) const;
  [[nodiscard]] std::vector<Fit> fit_in_order(const Series& series, Units units,
                                              Candidate& candidate) const;

  std::span<Candidate* const> candidates_;
  /// For each standing, how many candidates compete.
  std::array<double, 4> rivals_{};
  std::vector<Entry> summaries_;
  /// Kept apart, so that they do not crowd the summaries out of a search.
  std::vector<Entry> single_samples_;
};

}  // namespace gputrace
