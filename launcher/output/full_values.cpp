#include "launcher/output/full_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gputrace {
namespace {

using trace::SeenValue;
using trace::ValueUse;

/// Two ways to compute one decimal number in doubles differ by less than this share.
constexpr double double_error = 1e-14;
/// Two numbers with this many equal digits are copies of each other.
constexpr int digits_of_a_copy = 4;

double to_digits(double value, int digits) {
  return std::strtod(fmt::format("{:.{}e}", value, digits - 1).c_str(), nullptr);
}

double shown_by(const SeenValue& seen) {
  const auto precision = static_cast<int>(std::clamp(seen.operand, -30.0, 30.0));
  if (seen.use == ValueUse::to_digits) return to_digits(seen.value, std::max(precision, 1));
  if (precision >= 0)
    return std::strtod(fmt::format("{:.{}f}", seen.value, precision).c_str(), nullptr);
  const double step = std::pow(10, -precision);
  return std::nearbyint(seen.value / step) * step;
}

struct Group {
  std::vector<const SeenValue*> formatted;
  std::vector<std::pair<const Series*, PrintedNumber*>> printed;
  int digits = 0;
  /// Some of the values were formatted without a decimal point.
  bool has_whole = false;
};

/// A value is formatted twice when a log has two handlers, or when round() comes first.
void drop_repeats(std::vector<const SeenValue*>& formatted, double shown) {
  const auto is_rounded = [&](const SeenValue* seen) { return seen->value == shown; };
  if (!std::ranges::all_of(formatted, is_rounded)) std::erase_if(formatted, is_rounded);
  const auto repeats = std::ranges::unique(formatted, {}, &SeenValue::value);
  formatted.erase(repeats.begin(), repeats.end());
}

void pair_up(Group& group, double shown) {
  auto& [formatted, printed, digits, has_whole] = group;
  if (formatted.size() != printed.size()) drop_repeats(formatted, shown);
  const bool is_one_series = std::ranges::all_of(
      printed, [&](const auto& one) { return one.first == group.printed.front().first; });
  if (formatted.size() == 1 && (digits >= digits_of_a_copy || is_one_series))
    formatted.resize(printed.size(), formatted.front());
  // Extra printed numbers are integers or part of the format string, so keep only the timings.
  if (printed.size() > formatted.size())
    std::erase_if(printed, [](const auto& one) { return !one.first->reads_as_claim; });
  if (formatted.size() != printed.size()) return;
  std::ranges::sort(
      printed, {}, [](const auto& one) { return std::pair(one.second->line, one.second->offset); });
  for (std::size_t i = 0; i < printed.size(); ++i) printed[i].second->seen = formatted[i];
}

}  // namespace

void add_full_values(std::span<const SeenValue> values, std::deque<Series>& output) {
  std::map<double, Group> groups;
  for (const SeenValue& seen : values) {
    if (seen.use == ValueUse::divided || !std::isfinite(seen.value) || std::isnan(seen.operand))
      continue;
    Group& group = groups[shown_by(seen)];
    group.formatted.push_back(&seen);
    group.has_whole |= seen.use == ValueUse::to_digits || seen.operand <= 0;
  }
  if (groups.empty()) return;
  for (Series& series : output) {
    for (std::uint32_t i = 0; i < series.size(); ++i) {
      for (const Number& reading : series.readings(i)) {
        const double error = double_error * std::abs(reading.value);
        const auto found = groups.lower_bound(reading.value - error);
        if (found == groups.end() || !(found->first <= reading.value + error) ||
            (reading.quantum == 1 && !found->second.has_whole))
          continue;
        found->second.printed.emplace_back(&series, &series.numbers[i]);
        found->second.digits = reading.significant_digits;
        break;
      }
    }
  }
  for (auto& [shown, group] : groups) {
    if (!group.printed.empty()) pair_up(group, shown);
  }
}

Number number_of_float(double value) {
  constexpr int most_rounded_digits = 8;
  const double size = std::abs(value);
  if (!std::isnormal(size)) return {value, 0};
  double quantum = std::pow(10, std::floor(std::log10(size)));
  for (int digits = 1; digits <= most_rounded_digits; ++digits) {
    if (std::abs(std::remainder(size, quantum)) <= double_error * size)
      return {value, quantum, digits};
    quantum /= 10;
  }
  return {value, 0, std::numeric_limits<double>::digits10};
}

}  // namespace gputrace
