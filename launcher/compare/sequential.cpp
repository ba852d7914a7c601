#include "launcher/compare/sequential.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gputrace {

std::optional<MedianInterval> interval_for_median(std::vector<double> values, double risk) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  // The evidence against a median that has k values on one side is 2^n k! (n - k)! / (n + 1)!.
  double evidence = count * std::numbers::ln2 - std::log(count + 1);
  std::optional<MedianInterval> interval;
  for (std::size_t k = 0; 2 * k < values.size() && evidence >= -std::log(risk); ++k) {
    interval = {values[k], values[values.size() - 1 - k]};
    evidence += std::log(static_cast<double>(k + 1) / (count - static_cast<double>(k)));
  }
  return interval;
}

}  // namespace gputrace
