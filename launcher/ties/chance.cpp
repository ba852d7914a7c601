#include "launcher/ties/chance.h"

#include <algorithm>
#include <cmath>

#include "launcher/ties/limits.h"

namespace gputrace {

ValueSet::ValueSet(std::span<const double> values) {
  double previous = 0;
  for (const double value : values) {
    if (value > previous) gaps_.push_back(std::min(std::log(value / previous), limits::spread));
    previous = value;
  }
  std::ranges::sort(gaps_);
  for (const double gap : gaps_) sums_.push_back(sums_.back() + gap);
}

double ValueSet::chance(double width) const {
  const auto wider = std::ranges::lower_bound(gaps_, width);
  return (sums_[static_cast<std::size_t>(wider - gaps_.begin())] +
          width * static_cast<double>(gaps_.end() - wider)) /
         limits::spread;
}

}  // namespace gputrace
