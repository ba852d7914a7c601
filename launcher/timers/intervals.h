// A set of moments, which can say quickly how much of any window it covers.
#pragma once

#include <span>
#include <vector>

#include "launcher/timeline/ordering.h"

namespace gputrace {

struct Interval {
  Nanos begin = 0;
  Nanos end = 0;
};

class Intervals {
 public:
  Intervals() = default;
  /// Takes them in any order, overlapping or not.
  explicit Intervals(std::vector<Interval> pieces);

  [[nodiscard]] Nanos within(Interval window) const;
  /// The last of its moments before `time`, or zero.
  [[nodiscard]] Nanos last_before(Nanos time) const;
  [[nodiscard]] Intervals without(const Intervals& other) const;
  /// The same, in place.
  void remove(const Intervals& other);

 private:
  [[nodiscard]] std::span<const Interval> touching(Interval window) const;

  std::vector<Interval> pieces_;
  /// The total length before each piece.
  std::vector<Nanos> before_;
};

}  // namespace gputrace
