// Runs that are averaged as equal did very unequal work.

#include <fmt/format.h>

#include <algorithm>

#include "launcher/rules/judging.h"
#include "launcher/support/statistics.h"
#include "launcher/support/text.h"

namespace gputrace::uneven_work {
namespace {

constexpr std::uint32_t fewest_runs = 4;
/// A heavy run keeps the GPU busy for this many times the median, with more submissions. A larger
/// input alone does not make one.
constexpr double busy_factor = 10;
constexpr double submissions_factor = 1.5;
/// Together the heavy runs hold this share of the work.
constexpr double heavy_share = 0.5;

double busy_ms_of(const MeasuredRun& run) { return run.truth.busy_ms.value_or(0); }

struct Unevenness {
  double usual_ms = 0;
  double heavy_ms = 0;
  Runs heavy;
};

Unevenness unevenness_of(const Usage& usage) {
  std::vector<double> busy;
  std::vector<double> submissions;
  for (const MeasuredRun& run : usage.runs()) {
    busy.push_back(busy_ms_of(run));
    submissions.push_back(run.truth.work.computing);
  }
  Unevenness found{.usual_ms = median(std::move(busy)).value_or(0)};
  const double usual_submissions = median(std::move(submissions)).value_or(0);
  for (const MeasuredRun& run : usage.runs()) {
    if (busy_ms_of(run) > busy_factor * found.usual_ms &&
        is_mismatch(busy_ms_of(run) - found.usual_ms, found.usual_ms) &&
        run.truth.work.computing > submissions_factor * usual_submissions) {
      found.heavy.push_back(&run);
      found.heavy_ms += busy_ms_of(run);
    }
  }
  return found;
}

/// A sum counts all the work, and a maximum or a high percentile is there to show the heavy runs.
bool takes_runs_as_equal(const Usage& usage) {
  const Formula& formula = usage.formula;
  if (formula.statistic == Statistic::quantile) return 2 * formula.position <= formula.size();
  return formula.statistic != Statistic::sum && !usage.claim->is_rate();
}

Objection judge(const Usage& usage) {
  if (usage.claim == nullptr || usage.severity > Severity::note ||
      usage.formula.size() < fewest_runs || !takes_runs_as_equal(usage))
    return {};
  Unevenness found = unevenness_of(usage);
  double all_ms = 0;
  for (const MeasuredRun& run : usage.runs()) all_ms += busy_ms_of(run);
  if (found.heavy_ms < heavy_share * all_ms) return {};
  return {Severity::warning, std::move(found.heavy)};
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const Unevenness found = unevenness_of(usage);
  return {"runs that are averaged did very unequal work",
          fmt::format("The GPU works for {} in {} of the {} runs, and for {} in a typical one.",
                      duration(found.heavy_ms / static_cast<double>(found.heavy.size())),
                      found.heavy.size(), usage.formula.size(), duration(found.usual_ms)),
          "make every run do its own work, with no cached or batched result, or print the two "
          "kinds apart"};
}

}  // namespace

extern const Rule rule{"uneven-work", judge, explain};

}  // namespace gputrace::uneven_work
