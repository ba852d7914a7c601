#include "launcher/support/text.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr std::string_view ellipsis = "…";

/// The first character of valid UTF-8.
std::string_view first_of(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80U) ++size;
  return text.substr(0, size);
}

std::string_view longest_start(std::string_view text, std::size_t width) {
  std::size_t size = 0;
  while (size < text.size()) {
    const std::string_view character = first_of(text.substr(size));
    if (width_of(character) > width) break;
    width -= width_of(character);
    size += character.size();
  }
  return text.substr(0, size);
}

}  // namespace

std::string printable(std::string_view text) {
  using nlohmann::json;
  const std::string valid =
      json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string result;
  for (std::string_view rest = valid; !rest.empty();) {
    const std::string_view character = first_of(rest);
    rest.remove_prefix(character.size());
    const auto last = static_cast<unsigned char>(character.back());
    if (character == "\t") {
      result += ' ';
    } else if (last < 0x20 || last == 0x7f || (character.front() == '\xc2' && last < 0xa0)) {
      result += fmt::format("\\x{:02x}", last);
    } else {
      result += character;
    }
  }
  return result;
}

std::size_t width_of(std::string_view text) {
  // fmt pads by display width, and no character takes more columns than it has bytes.
  const std::size_t padding = fmt::formatted_size("{:<{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  return fmt::format("{}{}", longest_start(text, width - 1), ellipsis);
}

std::string shorten_label(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  const std::string_view start = longest_start(text, width - 1);
  const std::size_t space = text.rfind(' ', start.size());
  std::size_t end =
      space != std::string_view::npos && 2 * space >= start.size() ? space : start.size();
  // Half a number would read as another number.
  while (end > 0 && is_digit(text[end]) && is_digit(text[end - 1])) --end;
  for (std::size_t i = end, depth = 0; i-- > 1;) {
    if (start[i] == ')' || start[i] == ']') ++depth;
    if (start[i] != '(' && start[i] != '[') continue;
    if (depth == 0) end = i;
    if (depth > 0) --depth;
  }
  return fmt::format("{}{}", start.substr(0, end), ellipsis);
}

std::string shorten_start(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  while (width_of(text) >= width) text.remove_prefix(first_of(text).size());
  return fmt::format("{}{}", ellipsis, text);
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (width_of(text) > width) {
    const std::size_t fits = longest_start(text, width).size();
    const std::size_t space = text.rfind(' ', fits);
    const bool at_space = space != std::string_view::npos && space > 0;
    lines.emplace_back(text.substr(0, at_space ? space : fits));
    text.remove_prefix(at_space ? space + 1 : fits);
  }
  lines.emplace_back(text);
  return lines;
}

std::string duration(double milliseconds) {
  const double size = std::abs(milliseconds);
  if (size == 0) return "0 ms";
  if (size < 0.1) return fmt::format("{:.2f} µs", milliseconds * 1e3);
  if (size < 10'000) return fmt::format("{:.3f} ms", milliseconds);
  return fmt::format("{:.3f} s", milliseconds / 1e3);
}

std::string gpu_time(double milliseconds, bool is_estimated) {
  return (is_estimated ? "~" : "") + duration(milliseconds);
}

std::string size_in_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units.at(unit));
}

std::string percent(double part, double whole) {
  return fmt::format("{:.0f}%", 100 * part / whole);
}

std::string rounded(double value) {
  const double size = std::abs(value);
  if (!std::isfinite(size) || size < 1e-7 || size >= 1e12) return fmt::format("{:.3g}", value);
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(size)));
  const double step = std::pow(10.0, -decimals);
  return fmt::format("{:.{}f}", std::round(value / step) * step, std::max(decimals, 0));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace gputrace
