// Applies all the rules to some runs of a timer.
#pragma once

#include <optional>
#include <vector>

#include "launcher/rules/rule.h"

namespace gputrace {

/// One rule's objection to one usage.
struct RuleResult {
  const Rule* rule = nullptr;
  Usage usage;
  Objection objection;
};

/// The objections to one usage, in the order of the rules.
struct Objections {
  Usage usage;
  std::vector<RuleResult> results;
  /// The first of the most severe, unless all are notes.
  std::optional<std::size_t> worst;

  [[nodiscard]] bool is_in_arithmetic() const {
    return worst && results[*worst].rule->is_in_arithmetic;
  }
};

Objections apply_rules(Usage usage);

std::optional<double> busy_ms_of(const Usage& usage);

/// What the formula would give after the fix. With a wait, that is never less than the GPU's own
/// time.
std::optional<double> repaired_ms_of(const RuleResult& worst);

/// A faulty run, and the length that it would have after the fix, if that is known.
struct Correction {
  std::uint32_t run = 0;
  const Rule* rule = nullptr;
  std::optional<double> true_ms;
};

/// Judges each run as if it were printed by itself, with no label.
std::vector<Correction> corrections_of(const Candidate& timer, std::span<const MeasuredRun> runs);

}  // namespace gputrace
