// An interval for a median that holds however often it is looked at, so that a race may stop as
// soon as it is narrow enough.
#pragma once

#include <optional>
#include <vector>

namespace gputrace {

struct MedianInterval {
  double low = 0;
  double high = 0;
};

/// Robbins's confidence sequence: the medians that a sequential sign test, mixed over a uniform
/// prior, has not rejected. The chance that it ever leaves out the true one is at most `risk`,
/// whatever the values' distribution. Nothing if they are too few to reject any.
std::optional<MedianInterval> interval_for_median(std::vector<double> values, double risk);

}  // namespace gputrace
