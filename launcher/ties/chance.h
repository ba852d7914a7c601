// How likely an unrelated number is to fit as well as a printed one does.
#pragma once

#include <span>
#include <vector>

namespace gputrace {

/// A set of values that a number is compared with.
class ValueSet {
 public:
  ValueSet() = default;
  /// They are in ascending order.
  explicit ValueSet(std::span<const double> values);

  /// The share of all numbers that lie within a window of this relative width around some value. It
  /// is the Bonferroni bound, except that windows which overlap count once.
  [[nodiscard]] double chance(double width) const;

 private:
  /// The gaps between neighbouring values' logarithms, in ascending order, and their prefix sums.
  std::vector<double> gaps_;
  std::vector<double> sums_{0};
};

}  // namespace gputrace
