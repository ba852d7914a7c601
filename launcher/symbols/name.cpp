#include "launcher/symbols/name.h"

#include <set>

namespace gputrace {

const std::string* Name::intern(std::string_view text) {
  static std::set<std::string, std::less<>> all;
  if (text.empty()) return &none;
  const auto found = all.find(text);
  return found != all.end() ? &*found : &*all.emplace(text).first;
}

}  // namespace gputrace
