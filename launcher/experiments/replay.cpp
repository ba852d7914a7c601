// The program runs with its timers' recorded values, changed in one of three ways.
//
//   true lengths   Each faulty run takes what it would after the fix. The program then prints its
//                  own true numbers, and those that stay do not depend on any fault.
//   stretched      On top of that, each timer is a little slower, by a factor of its own. The
//                  numbers that move are the claims, and their factors name their timers.
//   same clocks    Nothing is changed. It is needed only if the other two cannot tell a move from
//                  noise, since each is the other's control.
//
// ties/replay.h draws the conclusions, since they are needed before any claim is judged.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "launcher/experiments/experiment.h"
#include "launcher/experiments/replayed_timers.h"
#include "launcher/ties/changed_timers.h"
#include "launcher/verdicts/objections.h"

namespace gputrace {
namespace {

/// A replay prints false numbers, so a timer is stretched just enough to show. As natural
/// logarithms: enough for numbers of three or four digits, and for use where a fault has already
/// moved a number far.
constexpr double usual_stretch = 0.05;
constexpr double slight_stretch = 0.0005;
/// The timers' stretches differ by at most this.
constexpr double widest_spread = 0.1;
/// A faulty run whose true length is unknown is made this many times as long, or this long if it
/// gave no time.
constexpr double stand_in_factor = 1.5;
constexpr double stand_in_ms = 1;
/// A correct run counts as displaced if correcting other runs changes it by more than this share.
constexpr double displaced_share = 0.02;
/// A script of this many reads takes 200 MB.
constexpr std::size_t most_reads = 4'000'000;

bool has_too_many_reads(const JudgedRun& run) {
  std::size_t reads = 0;
  for (const Timeline* timeline : run.timeline_list)
    reads += timeline->clock_reads.size() +
             std::max(timeline->readings.size(), timeline->timestamps.size());
  return reads > most_reads;
}

double median_ms(const Lengths& timer) { return median(timer.milliseconds).value_or(0); }

/// The changes to one process's timers.
struct ProcessReplay {
  ProcessReplay(const JudgedRun& run, std::uint32_t own_position)
      : position(own_position),
        timers(timers_to_replay(run.processes[position], *run.claims)),
        all(joined({&timers.changed, &timers.watched})),
        values(run.processes[position], joined({&all, &timers.kept})) {}

  static std::vector<const Candidate*> joined(
      std::initializer_list<const std::vector<const Candidate*>*> lists) {
    std::vector<const Candidate*> result;
    for (const auto* list : lists) result.insert(result.end(), list->begin(), list->end());
    return result;
  }

  /// The current lengths of the kept timers (a harness's trial runs), and then of the changed ones.
  [[nodiscard]] std::vector<Lengths> lengths() const {
    std::vector<Lengths> now;
    for (const Candidate* timer : joined({&timers.kept, &timers.changed}))
      now.push_back(values.lengths_of(*timer));
    return now;
  }

  void correct(const Measurements& measured);
  /// `stretches` has the logarithm of each changed timer's factor.
  void stretch(const std::map<const Candidate*, double>& stretches);

  std::uint32_t position;
  ReplayedTimers timers;
  /// The changed and the watched ones.
  std::vector<const Candidate*> all;
  TimerValues values;
  /// What the latest call of `correct` or `stretch` changed.
  std::vector<ChangedTimer> changes;
  std::set<const Candidate*> without_sound_runs;
};

void ProcessReplay::correct(const Measurements& measured) {
  std::map<const Candidate*, std::vector<Correction>> faults;
  std::vector<Lengths> recorded;
  for (const Candidate* timer : all) {
    faults[timer] = corrections_of(*timer, measured.runs_of.at(timer));
    recorded.push_back(values.lengths_of(*timer));
  }
  std::vector<Lengths> wanted = lengths();
  for (auto& [timer, milliseconds] : wanted) {
    for (const auto [run, rule, true_ms] : faults[timer]) {
      const std::optional<double> reported_ms = measured.runs_of.at(timer)[run].reported_ms;
      milliseconds[run] =
          true_ms.value_or(reported_ms > 0 ? stand_in_factor * milliseconds[run] : stand_in_ms);
    }
  }
  values.set(wanted);
  for (auto& [timer, before] : recorded) {
    const std::vector<double> after = values.lengths_of(*timer).milliseconds;
    ChangedTimer change = name_of_timer(*timer, position);
    change.has_sound_runs = faults[timer].size() < timer->size();
    if (!change.has_sound_runs) without_sound_runs.insert(timer);
    for (const Correction& fault : faults[timer]) {
      change.is_corrected |= after[fault.run] != before[fault.run];
      change.has_guessed_lengths |= !fault.true_ms;
      before[fault.run] = after[fault.run];
    }
    for (std::size_t run = 0; run < after.size(); ++run)
      change.is_displaced |= std::abs(after[run] - before[run]) > displaced_share * before[run];
    if (change.is_corrected || change.is_displaced) changes.push_back(change);
  }
}

void ProcessReplay::stretch(const std::map<const Candidate*, double>& stretches) {
  std::vector<Lengths> earlier;
  earlier.reserve(all.size());
  for (const Candidate* timer : all) earlier.push_back(values.lengths_of(*timer));
  std::vector<Lengths> wanted = lengths();
  for (auto& [timer, milliseconds] : wanted) {
    const auto own = stretches.find(timer);
    // Stretch only runs with GPU work, since the same helper may also time CPU work.
    for (std::uint32_t run = 0; own != stretches.end() && run < timer->size(); ++run)
      milliseconds[run] *= timer->involves_gpu(run, run + 1) ? std::exp(own->second) : 1;
  }
  values.set(wanted);
  changes.clear();
  for (const auto& [timer, before] : earlier) {
    // A double holds a date in steps of 238 ns, at either end of a run.
    const double rounding_ms = timer->source == Candidate::Source::calendar_clock ? 4.8e-4 : 1e-8;
    const std::vector<double> after = values.lengths_of(*timer).milliseconds;
    std::vector<double> factors;
    for (std::uint32_t run = 0; run < after.size(); ++run) {
      if (before[run] <= 2 * rounding_ms || !timer->involves_gpu(run, run + 1)) continue;
      for (const double error : {-rounding_ms, rounding_ms})
        factors.push_back((after[run] + error) / before[run]);
    }
    if (factors.empty()) continue;
    ChangedTimer& change = changes.emplace_back(name_of_timer(*timer, position));
    change.least = std::ranges::min(factors);
    change.most = std::ranges::max(factors);
  }
}

class Replay {
 public:
  explicit Replay(const JudgedRun& run) : run_(run) {
    for (std::uint32_t i = 0; i < run.processes.size() && !has_too_many_reads(run); ++i) {
      if (!run.processes[i].timeline.threads.empty()) processes_.emplace_back(run, i);
    }
  }

  void correct() {
    std::vector<const Candidate*> all;
    for (const ProcessReplay& process : processes_)
      all.insert(all.end(), process.all.begin(), process.all.end());
    const Measurements measured = measure(run_.processes, all, {});
    for (ProcessReplay& process : processes_) process.correct(measured);
  }

  /// Longer timers get larger factors, so that each still contains the timers nested in it. The
  /// factors are irrational, so that no two pairs of them have the same quotient.
  void stretch() {
    const Replays& so_far = run_.claims->replays;
    std::multimap<double, std::pair<const Candidate*, bool>> by_length;
    double least = so_far.has_far_move ? slight_stretch : usual_stretch;
    for (const ProcessReplay& process : processes_) {
      for (const Candidate* timer : process.timers.changed) {
        const double ms = median_ms(process.values.lengths_of(*timer));
        const bool is_sound = !process.without_sound_runs.contains(timer);
        by_length.emplace(ms, std::pair(timer, is_sound));
        // A number that has not moved yet may come from a time that is truncated to whole
        // milliseconds.
        if (so_far.stretch_to_show > 0 && is_sound && !timer->reads.empty() && ms >= 1)
          least = std::max(least, std::log1p(1.1 / ms));
      }
    }
    least = std::max(least, so_far.stretch_to_show);
    std::map<const Candidate*, double> stretches;
    for (const auto& [timer, is_sound] : std::views::values(by_length)) {
      const double base = is_sound ? least : slight_stretch;
      const double rank = std::numbers::phi + static_cast<double>(stretches.size());
      stretches[timer] =
          base + std::min(base, widest_spread) *
                     std::sqrt(rank / (std::numbers::phi + static_cast<double>(by_length.size())));
    }
    for (ProcessReplay& process : processes_) process.stretch(stretches);
  }

  [[nodiscard]] bool has_changes() const {
    return std::ranges::any_of(
        processes_, [](const ProcessReplay& process) { return !process.changes.empty(); });
  }

  [[nodiscard]] Setup setup() const {
    Script script;
    for (const ProcessReplay& process : processes_) {
      std::vector<const Candidate*> timers =
          ProcessReplay::joined({&process.timers.changed, &process.timers.kept});
      for (const Candidate& pair : process.values.process().candidates) {
        if (pair.shape == Candidate::Shape::cpu_timer) timers.push_back(&pair);
      }
      script.add(run_.evidence.processes[process.position].records, process.values, timers,
                 process.changes);
    }
    return {.script = std::move(script)};
  }

 private:
  const JudgedRun& run_;
  std::deque<ProcessReplay> processes_;
};

bool was_made(const JudgedRun& run, Rerun::Kind kind) {
  return std::ranges::count(run.evidence.reruns, kind, &Rerun::kind) > 0;
}

/// Some number has no tie, or one that is in doubt.
bool has_open_numbers(const JudgedRun& run) {
  return run.claims->replays.has_open_numbers ||
         run.report.claim_counts[ClaimVerdict::unchecked] > 0 ||
         std::ranges::any_of(run.report.claims,
                             [](const JudgedClaim& claim) { return claim.basis == Basis::digits; });
}

std::optional<Setup> plan_true_lengths(const JudgedRun& run, const ExperimentOptions& options) {
  const ClaimCounts& counts = run.report.claim_counts;
  if (options.forbids_replay || run.evidence.reruns.size() > 1 ||
      (counts[ClaimVerdict::confirmed] == counts.total() && !has_open_numbers(run)))
    return std::nullopt;
  Replay replay(run);
  replay.correct();
  return replay.has_changes() ? std::optional(replay.setup()) : std::nullopt;
}

std::optional<Setup> plan_stretch(const JudgedRun& run, const ExperimentOptions& options) {
  if (options.forbids_replay || !has_open_numbers(run)) return std::nullopt;
  Replay replay(run);
  if (was_made(run, Rerun::Kind::true_lengths)) replay.correct();
  replay.stretch();
  return replay.has_changes() ? std::optional(replay.setup()) : std::nullopt;
}

std::optional<Setup> plan_same_clocks(const JudgedRun& run, const ExperimentOptions& /*options*/) {
  return run.claims->replays.lacks_control ? std::optional(Replay(run).setup()) : std::nullopt;
}

void add_gap_for_limit(JudgedRun& run) {
  if (has_too_many_reads(run)) {
    run.report.gaps.push_back(
        {output_limit,
         "The program read its timers over 4 million times, so they were not replayed.",
         "verify a shorter run"});
  }
}

}  // namespace

namespace true_lengths {
extern const Experiment experiment{Rerun::Kind::true_lengths, with_true_lengths, "replayed",
                                   plan_true_lengths,         add_gap_for_limit, false};
}
namespace stretched {
extern const Experiment experiment{
    Rerun::Kind::stretched, "with stretched timers", "replayed", plan_stretch, nullptr, false};
}
namespace same_clocks {
extern const Experiment experiment{
    Rerun::Kind::same_clocks, "with the same clocks", "replayed", plan_same_clocks, nullptr, false};
}

}  // namespace gputrace
