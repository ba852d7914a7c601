#include "launcher/support/secrets.h"

#include <algorithm>
#include <array>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr std::string_view quotes = "\"'";

bool ends_in_secret_name(std::string_view before) {
  constexpr std::array<std::string_view, 13> names{
      "token",    "secret",     "password",   "passwd",      "api_key",       "api-key", "apikey",
      "auth_key", "access_key", "secret_key", "private_key", "authorization", "bearer"};
  return std::ranges::any_of(names, [&](std::string_view name) {
    return before.size() >= name.size() &&
           std::ranges::equal(before.substr(before.size() - name.size()), name, {}, to_lower);
  });
}

/// In "ms per token: 12.5" and "first token: prefill_ms=3.1", no secret follows.
bool is_a_measurement(std::string_view before, std::string_view value) {
  const std::size_t unit = value.find_first_not_of("0123456789.,-+e");
  const bool is_a_number =
      unit == npos || (unit > 0 && value.find_first_of("0123456789", unit) == npos);
  const bool is_a_word = before.ends_with(" token") || before.ends_with("/token");
  return is_a_number || (is_a_word && value.size() < 20) || trimmed(value, "=").find('=') != npos;
}

/// Takes the position after a name. Returns the value that is given to it, if it may be a secret.
std::string_view value_after(std::string_view line, std::size_t at, TextKind kind) {
  constexpr std::size_t shortest = 6;
  const std::string_view before = line.substr(0, at);
  const std::size_t begin = std::min(line.find_first_not_of(" \t:=\"'", at), line.size());
  const std::string_view between = line.substr(at, begin - at);
  const bool is_option = before.substr(before.rfind(' ') + 1).starts_with("--");
  const bool is_bearer = before.ends_with("Bearer");
  if (between.find_first_of(":=") == npos && !is_option && !is_bearer) return {};
  const bool is_quoted = quotes.find(between.back()) != npos;
  if (kind == TextKind::source && !is_quoted && !is_bearer) return {};
  if (line.substr(begin).starts_with("Bearer ")) return {};
  const std::size_t end =
      is_quoted ? line.find(between.back(), begin) : line.find_first_of(" \t,;&|)]}\"'", begin);
  const std::string_view value = line.substr(begin, end - begin);
  return value.size() < shortest || (!is_quoted && is_a_measurement(before, value)) ? "" : value;
}

std::string_view password_after(std::string_view line, std::size_t at) {
  if (!line.substr(at).starts_with("://")) return {};
  const std::string_view host = line.substr(at + 3, line.find_first_of("/ \"'", at + 3) - at - 3);
  return host.find('@') != npos ? host.substr(0, host.rfind('@')) : "";
}

}  // namespace

void mask_secrets(std::string& line, TextKind kind) {
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (is_letter(line[at]) || !is_letter(line[at - 1])) continue;
    std::string_view secret = password_after(line, at);
    if (secret.empty() && std::string_view(" :=\"'").find(line[at]) != npos &&
        ends_in_secret_name(std::string_view(line).substr(0, at)))
      secret = value_after(line, at, kind);
    if (!secret.empty())
      line.replace(static_cast<std::size_t>(secret.data() - line.data()), secret.size(), "***");
  }
}

}  // namespace gputrace
