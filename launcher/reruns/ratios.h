// Finds the numbers that have no unit of time or rate, and may still be made from a timer.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/timeline/reruns.h"

namespace gputrace {

/// A speed-up, a utilization, a score, or a number that is alone on its line.
struct Ratio {
  const OutputStream* stream;
  std::string_view line;
  std::string_view text;
  double value;
};

/// At most a thousand.
std::vector<Ratio> find_ratios(std::span<const OutputStream> output);

}  // namespace gputrace
