#include "launcher/cli/quantities.h"

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <map>

namespace gputrace {
namespace {

using Units = std::map<std::string, double>;

std::optional<double> quantity_in(const std::string& text, const Units& units, double least,
                                  double most) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(boost::to_lower_copy(boost::trim_copy(std::string(rest))));
  if (error != std::errc() || unit == units.end()) return std::nullopt;
  number *= unit->second;
  return number >= least && number <= most ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<std::chrono::nanoseconds> time_in(const std::string& text) {
  const auto ns = quantity_in(
      text, {{"", 1e9}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}}, 0,
      1e18);
  return ns ? std::optional(std::chrono::nanoseconds(std::llround(*ns))) : std::nullopt;
}

std::optional<std::uint64_t> size_in(const std::string& text) {
  Units units{{"", 1}, {"b", 1}};
  double factor = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    factor *= 1024;
    for (const char* suffix : {"", "b", "ib"}) units[prefix + suffix] = factor;
  }
  const auto bytes = quantity_in(text, units, units["m"], 1e18);
  return bytes ? std::optional(static_cast<std::uint64_t>(*bytes)) : std::nullopt;
}

std::optional<double> percentage_in(const std::string& text) {
  return quantity_in(text, {{"", 1}, {"%", 1}}, 0, 1e9);
}

std::optional<int> exit_status_in(const std::string& text) {
  const auto status = quantity_in(text, {{"", 1}}, 1, 255);
  return status && *status == std::floor(*status) ? std::optional(static_cast<int>(*status))
                                                  : std::nullopt;
}

}  // namespace gputrace
