// A call stack, given names when it is first looked at: most stacks never are.
#pragma once

#include <functional>
#include <vector>

#include "launcher/symbols/location.h"

namespace gputrace {

class Stack {
 public:
  using Resolver = std::function<std::vector<Location>()>;
  explicit Stack(Resolver resolver) : resolver_(std::move(resolver)) {}

  /// Innermost first, with inlined calls as frames of their own. Never empty.
  [[nodiscard]] const std::vector<Location>& frames() const;
  /// The innermost frame of the user's code or, if there is none, the runtime's caller.
  [[nodiscard]] const Location& site() const;
  /// Equal for stacks that pass through the same lines.
  [[nodiscard]] const std::string& key() const;

 private:
  Resolver resolver_;
  mutable std::vector<Location> frames_;
  mutable std::string key_;
};

struct SitePair {
  const Location* start;
  const Location* stop;
  /// Whether both lie in one function of the user's code.
  bool share_function;
};

/// Where two stacks part: their lines in the deepest function of the user's that they share. So a
/// helper such as `GpuTimer::elapsed()` is located at its callers.
SitePair where_they_part(const Stack& start, const Stack& stop);

}  // namespace gputrace
