// Separates the waits that a program asked for from those that it may not know of, and names the
// cause of the latter.
#pragma once

#include <optional>
#include <string>

#include "launcher/symbols/stack.h"
#include "trace/records.h"

namespace gputrace {

/// Why a call holds the host up.
enum class Blocking : std::uint8_t { wait, free, pageable_upload, copy, memset };

/// Nothing if it does not.
std::optional<Blocking> blocking_of(const trace::Call& call);

struct WaitCause {
  /// Empty for a wait that is not hidden.
  std::string name;
  /// The line of a package, other than the framework, that it is in. Or empty.
  std::string within;

  auto operator<=>(const WaitCause&) const = default;
};

WaitCause cause_of_wait(const Stack& stack, Blocking how);

}  // namespace gputrace
