// Follows the divisions that a Python program made, from a time to the number that it printed.
//
// `flop / (ms / 1000) / 1e9` is three divisions. The first has a time for its dividend, so its
// quotient is a time. The second has that for its divisor, so its quotient is a rate, and the third
// only scales it. Multiplications are not seen, so each step may also move by a power of 1000.
#pragma once

#include <map>

#include "launcher/ties/search.h"

namespace gputrace {

class Divisions {
 public:
  explicit Divisions(Search& search);

  /// Ties the numbers that are quotients.
  void tie(const Series& series);

  /// A division that has one of this timer's times for an operand, or null.
  [[nodiscard]] const trace::SeenValue* use_of(const Candidate& timer) const;

 private:
  /// What a float is known to be.
  struct Quantity {
    /// `tie.scale` is not used.
    Tie tie;
    /// The divisions that led to it.
    std::vector<const trace::SeenValue*> steps;
    /// Its count of work uses all the digits of a double, so the count may really be another time.
    bool has_odd_count = false;
  };

  std::optional<Quantity> quantity_of(double value, const trace::SeenValue& use);
  void follow(const trace::SeenValue& division);
  std::optional<Tie> tie_for(Place place);

  Search& search_;
  std::multimap<double, Quantity> quotients_;
  std::set<double> no_times_;
  std::map<const Candidate*, const trace::SeenValue*> uses_;
  ValueSet coverage_;
};

}  // namespace gputrace
