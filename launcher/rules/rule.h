// What a rule is, and the list of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/timers/timer.h"

namespace gputrace {

enum class Severity : std::uint8_t {
  /// The number is right, and there is something to know.
  note,
  /// It is probably wrong, or right by luck.
  warning,
  /// It is wrong.
  error,
};

struct Explanation {
  /// What is wrong, in a few words.
  std::string title;
  /// What happened.
  std::string message;
  std::string fix;
};

/// Something to note that lies in no timer.
struct Remark {
  const Location* location = nullptr;
  std::size_t count = 0;
  Explanation explanation;
};

struct Rule {
  std::string_view name;
  /// Nothing if the rule has no objection to this run.
  std::optional<Severity> (*judge)(const Run& run);
  /// Called for one typical run among those with the timer's worst judgement.
  Explanation (*explain)(const Timer& timer, const Run& run);
  std::vector<Remark> (*remarks)(std::span<const Timeline* const> timelines,
                                 std::span<const Timer> timers) = nullptr;
};

/// Of two findings that are equally severe, the earlier rule gives a timer its verdict.
std::span<const Rule* const> all_rules();

/// Whether a time is wrong by enough to matter: by more than both 10% and 20 µs.
bool is_mismatch(double error_ms, double true_ms);

}  // namespace gputrace
