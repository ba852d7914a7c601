// What a rule is, and the list of them.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/printed/matching.h"
#include "launcher/timeline/conditions.h"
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
  /// Where the time went, if that is the point.
  std::optional<Split> split;
};

/// Something to note that lies in no timer.
struct Remark {
  const Location* location = nullptr;
  std::size_t count = 0;
  Explanation explanation;
  /// Those in which it happened, if that is known.
  std::set<std::uint32_t> processes;
};

struct Evidence {
  std::span<const Timeline* const> timelines;
  std::span<const Timer> timers;
  std::span<const Stray> strays;
  Conditions conditions;
};

using Runs = std::vector<const Run*>;

/// What a rule makes of a timer as a whole.
struct Review {
  Severity severity = Severity::note;
  /// The runs that it concerns. None if the rule has nothing to say.
  Runs runs;
  Explanation explanation;
};

/// A rule judges runs, reviews timers or makes remarks.
struct Rule {
  std::string_view name;
  /// Nothing if the rule has no objection to this run.
  std::optional<Severity> (*judge)(const Run& run) = nullptr;
  /// Called for one typical run among those with the timer's worst judgement.
  Explanation (*explain)(const Timer& timer, const Run& run) = nullptr;
  std::vector<Remark> (*remarks)(const Evidence& evidence) = nullptr;
  /// Called only for a timer that waits for its work, and to which no earlier rule objects.
  Review (*review)(const Timer& timer) = nullptr;
};

/// Of two findings that are equally severe, the earlier rule gives a timer its verdict.
std::span<const Rule* const> all_rules();

/// Whether a time is wrong by enough to matter: by more than both 10% and 20 µs.
bool is_mismatch(double error_ms, double true_ms);

/// Weighs work without GPU times, by counting. Copies beside kernels are usually meant to overlap,
/// so they count only where there is no kernel.
bool is_at_least_half(WorkCount part, WorkCount whole);

}  // namespace gputrace
