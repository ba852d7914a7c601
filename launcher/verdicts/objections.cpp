#include "launcher/verdicts/objections.h"

#include <algorithm>
#include <cmath>

#include "launcher/rules/judging.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

Objections apply_rules(Usage usage) {
  Objections found{usage};
  for (const Rule* rule : all_rules()) {
    Objection objection = rule->judge != nullptr ? rule->judge(usage) : Objection{};
    if (objection.runs.empty() || (usage.is_dropped && objection.severity == Severity::note))
      continue;
    found.results.push_back({rule, usage, std::move(objection)});
    if (found.results.back().objection.severity <= usage.severity) continue;
    usage.severity = found.results.back().objection.severity;
    found.worst = found.results.size() - 1;
  }
  found.usage = usage;
  return found;
}

std::optional<double> busy_ms_of(const Usage& usage) {
  return total_if_known(usage, [](const MeasuredRun& run) { return run.truth.busy_ms; });
}

std::optional<double> repaired_ms_of(const RuleResult& worst) {
  const std::optional<double> repaired =
      worst.rule->repair != nullptr ? worst.rule->repair(worst.usage) : std::nullopt;
  if (!repaired || !is_cured_by_a_wait(worst.rule->name)) return repaired;
  return std::max(*repaired, busy_ms_of(worst.usage).value_or(0));
}

std::vector<Correction> corrections_of(const Candidate& timer, std::span<const MeasuredRun> runs) {
  constexpr double negligible_share = 0.02;
  const Series unlabelled;
  const Tie tie;
  const Claim claim{{&unlabelled}, &tie};
  std::vector<Correction> all;
  for (std::uint32_t i = 0; i < runs.size(); ++i) {
    const Objections found = apply_rules({runs, {&timer, i, i + 1}, &claim});
    // Notes count too, since many runs that are each a little off can add up to a wrong number.
    for (const RuleResult& result :
         found.worst ? std::span(found.results).subspan(*found.worst, 1) : found.results) {
      const std::optional<double> true_ms = repaired_ms_of(result);
      const bool is_off = true_ms && std::abs(*true_ms - runs[i].reported_ms.value_or(0)) >
                                         negligible_share * *true_ms;
      const bool is_unknown = !result.objection.doubt.empty() || (found.worst && !true_ms);
      if (!is_off && !is_unknown) continue;
      all.push_back({i, result.rule, is_off ? true_ms : std::nullopt});
      break;
    }
  }
  return all;
}

}  // namespace gputrace
