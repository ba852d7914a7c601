// What a rule is, and the list of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/printed/matching.h"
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
  /// The line of output to quote, if it is not the one that the run went into.
  const std::string* printed_line = nullptr;
};

/// Something to note that lies in no timer.
struct Remark {
  const Location* location = nullptr;
  std::size_t count = 0;
  Explanation explanation;
};

struct Evidence {
  std::span<const Timeline* const> timelines;
  std::span<const Timer> timers;
  std::span<const Stray> strays;
};

/// A rule judges runs, makes remarks, or both.
struct Rule {
  std::string_view name;
  /// Nothing if the rule has no objection to this run.
  std::optional<Severity> (*judge)(const Run& run) = nullptr;
  /// Called for one typical run among those with the timer's worst judgement.
  Explanation (*explain)(const Timer& timer, const Run& run) = nullptr;
  std::vector<Remark> (*remarks)(const Evidence& evidence) = nullptr;
};

/// Of two findings that are equally severe, the earlier rule gives a timer its verdict.
std::span<const Rule* const> all_rules();

/// Whether a time is wrong by enough to matter: by more than both 10% and 20 µs.
bool is_mismatch(double error_ms, double true_ms);

/// Weighs work without GPU times, by counting. Copies beside kernels are usually meant to overlap,
/// so they count only where there is no kernel.
bool is_at_least_half(WorkCount part, WorkCount whole);

}  // namespace gputrace
