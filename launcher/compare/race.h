// Compares commands by the numbers that they print in rounds of untraced runs. Each is compared
// with the first command within each round, so that slow drift cancels out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "launcher/compare/claim_pairs.h"
#include "launcher/compare/comparison.h"
#include "launcher/compare/sequential.h"

namespace gputrace {

/// "A", "B", …. A command's own text may hold a secret.
std::string name_of_command(std::size_t position);

struct RaceRow {
  /// The position of the command that is compared with the first.
  std::size_t command = 0;
  ClaimPair claims;
  /// Why it is not ranked, or empty.
  std::string objection;
  /// For each round in which both printed it, as ClaimPair::time_of gives them.
  std::vector<double> first_times;
  std::vector<double> own_times;

  /// These three describe the round-by-round ratios of those times.
  std::optional<double> ratio;
  std::optional<MedianInterval> interval;
  Change::Verdict verdict = Change::Verdict::unknown;
};

class Race {
 public:
  /// Takes the reports of one traced run of each command, which must outlive it.
  explicit Race(std::span<const Report* const> reports);

  /// For each command, and each claim of its traced run, the value that it printed in this round.
  using Round = std::vector<std::vector<std::optional<double>>>;
  void add(const Round& round);

  /// Whether no more rounds are needed.
  [[nodiscard]] bool is_settled() const;
  /// Why a gate at this percentage fails. Empty if it passes.
  [[nodiscard]] std::vector<std::string> regressions(double percent) const;

  std::vector<RaceRow> rows;
  /// Of the traced runs: one for each command after the first.
  std::vector<Comparison> traced;
  std::size_t rounds = 0;

 private:
  std::vector<const Report*> reports_;
};

}  // namespace gputrace
