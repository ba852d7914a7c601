#include "launcher/ties/replay.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "launcher/output/full_values.h"
#include "launcher/support/statistics.h"
#include "launcher/ties/changed_timers.h"
#include "launcher/ties/claims.h"
#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

using RunKind = Rerun::Kind;

/// One printed number, and what the replays did to it.
struct Tested {
  /// Its tie, if it has one, is the traced run's.
  Claim claim;
  bool was_a_claim = false;
  /// Nothing if some replay has no match for it.
  std::optional<Versions> versions;
  std::vector<const trace::SeenValue*> values;
  Movement movement;
  Attribution source;
  /// The chance that the move is noise, divided by its limit. At most 1 means a real move.
  double noise = 0;
};

Number full_number(const Number& printed, const trace::SeenValue& seen) {
  const Number full = number_of_float(seen.value);
  return {full.value, std::min(full.quantum, printed.quantum)};
}

/// The least stretch that changes the printed number, as a natural logarithm. A change of two in
/// the last digit is enough, for a rate too, however it is rounded.
double stretch_that_shows_in(const Number& number) {
  return std::log1p(2 * number.quantum / std::abs(number.value));
}

/// Whether the number is too large or too small for any average or total of the runs, but would fit
/// in another unit. A replay shows which timer a number follows, but not its scale.
bool may_be_in_another_unit(const Claim& claim, const TimerChange& change) {
  const Candidate& timer = *change.timer;
  const Series& series = *claim.series;
  if (series.kind != Meaning::Kind::duration || !series.unit || series.label.names_items)
    return false;
  const auto fits_in = [&](double unit) {
    const double ms = claim.reading().value * unit;
    return std::ranges::any_of(counts_in(timer, timer.size() - 1), [&](std::uint32_t count) {
      return count > 0 && 2 * ms * count >= change.shortest_ms &&
             ms * count <= change.longest_ms * timer.size();
    });
  };
  return !fits_in(series.unit->milliseconds) &&
         std::ranges::any_of(time_units, fits_in, &TimeUnit::milliseconds);
}

class ReplayJudge {
 public:
  ReplayJudge(const std::deque<Discovery>& processes, const Evidence& evidence, Claims& claims)
      : claims_(claims),
        found_(claims.replays),
        changed_(processes, claims.timers, evidence.reruns) {
    for (const Rerun& run : evidence.reruns) {
      if (run.is_a_replay() && !run.has_failed()) replays_[run.kind] = &run;
    }
  }

  /// Takes the numbers of one series, and adds those that are claims.
  void judge(std::vector<Tested> rows, std::vector<Claim>& claims) {
    std::vector<double> noise;
    for (Tested& row : rows) {
      test(row);
      if (row.movement.has_moved()) noise.push_back(row.noise);
    }
    // Among thousands of rows of noise some pass by chance, so the series must pass as a whole.
    const bool is_steady = median(std::move(noise)).value_or(0) <= 1;
    // A formula that fits few rows of a series fits them by chance.
    const bool has_few_ties =
        10 * std::ranges::count_if(rows,
                                   [](const Tested& row) { return row.claim.tie != nullptr; }) <
        std::ssize(rows);
    for (Tested& row : rows) {
      if (has_few_ties && has_proved_move(row, is_steady)) row.claim.tie = nullptr;
      const bool is_a_claim =
          row.claim.tie != nullptr ? judge_tied(row, is_steady) : judge_open(row, is_steady);
      if (is_a_claim) claims.push_back(row.claim);
      if (is_a_claim || row.was_a_claim) found_.values.insert(row.values.begin(), row.values.end());
    }
  }

 private:
  [[nodiscard]] bool took_another_path(RunKind kind) const {
    return replays_.contains(kind) && replays_.at(kind)->took_another_path;
  }

  /// Full values are compared if all the runs have one, and otherwise digits.
  void gather_versions(Tested& row) const {
    const Claim& claim = row.claim;
    const std::string_view text = claim.series->text_of(claim.position);
    std::map<RunKind, Counterpart> all{{RunKind::traced, {claim.reading(), claim.number().seen}}};
    for (const auto& [kind, run] : replays_) {
      const Counterpart* const number = found_.numbers.in(*run, text);
      if (number == nullptr) return;
      all[kind] = *number;
    }
    for (const auto& [kind, number] : all) row.values.push_back(number.seen);
    const bool are_full = std::ranges::count(row.values, nullptr) == 0;
    const auto version = [&](RunKind kind) -> std::optional<Number> {
      const auto number = all.find(kind);
      if (number == all.end()) return std::nullopt;
      return are_full ? full_number(number->second, *number->second.seen) : Number(number->second);
    };
    row.versions = {version(RunKind::traced).value_or(Number{}),
                    version(RunKind::true_lengths),
                    version(RunKind::stretched),
                    version(RunKind::same_clocks),
                    median(found_.numbers.values_in(RunKind::alone, text)),
                    median(found_.numbers.values_in(RunKind::with_waits, text))};
  }

  void test(Tested& row) const {
    gather_versions(row);
    if (row.versions) row.movement = movement_of(*row.versions);
    if (!row.movement.has_moved()) return;
    const trace::SeenValue* const seen = row.claim.number().seen;
    row.source = changed_.behind(row.movement, seen != nullptr ? seen->time : never);
    double limit =
        row.was_a_claim ? limits::chance_of_moved_timing : limits::chance_of_moved_number;
    if (row.source.fits_one && row.movement.by_faults == 0) limit *= limits::laxer_for_one_factor;
    // If the replay took another code path, a loss or an iteration count changes too, though not by
    // a timer's factor.
    const bool may_follow_the_path =
        !row.was_a_claim && !row.source.fits_one &&
        (took_another_path(RunKind::true_lengths) || took_another_path(RunKind::stretched));
    if (may_follow_the_path) row.movement.chance = 1;
    row.noise =
        std::min(row.movement.chance / limit, row.source.chance / limits::chance_of_moved_number);
  }

  /// Whether the move is real. If the series as a whole is not noise (`is_steady`), it is enough
  /// that the row moved in line with its timer's stretch.
  static bool has_proved_move(const Tested& row, bool is_steady) {
    const auto follows = [&](const TimerChange* change) {
      return row.movement.by_stretch != 0 &&
             std::abs(row.movement.by_stretch) <= 2 * change->most + row.movement.precision;
    };
    return row.movement.has_moved() && is_steady && !row.source.timers.empty() &&
           (row.noise <= 1 || row.movement.chance <= 0.5 ||
            std::ranges::any_of(row.source.timers, follows));
  }

  /// Whether the stretch of these timers would have shown in the number.
  static bool would_show(const Versions& number, std::span<const TimerChange> timers) {
    return number.stretched && std::isnormal(number.traced.value) && !timers.empty() &&
           std::ranges::all_of(timers, [&](const TimerChange& change) {
             return !change.is_known || !change.faults.has_sound_runs ||
                    change.least + change.most >= 1.8 * stretch_that_shows_in(number.traced);
           });
  }

  /// Keeps the traced run's tie, unless the number did not follow its timer. Returns whether the
  /// number is a claim.
  bool judge_tied(Tested& row, bool is_steady) {
    const Tie& tie = *row.claim.tie;
    if (!row.versions) return true;
    const TimerChange* const own = changed_.find(*tie.summary.formula.candidate);
    if (own != nullptr && !tie.summary.terms && tie.mistake == Mistake::none &&
        tie.summary.grain_ms == 0 && !took_another_path(RunKind::stretched)) {
      if (!row.movement.has_moved() && tie.basis == Basis::digits && own->faults.has_sound_runs &&
          would_show(*row.versions, {own, 1}))
        return false;
      if (row.source.chance <= limits::chance_of_moved_number && !own->could_give(row.movement) &&
          has_proved_move(row, is_steady))
        return judge_open(row, is_steady);
    }
    const bool is_proved = has_proved_move(row, is_steady);
    const bool has_rival_timers = std::ranges::any_of(tie.rivals, [&](const Formula& rival) {
      return &rival.candidate->whole() != &tie.summary.formula.candidate->whole();
    });
    if (has_rival_timers && is_proved && tie.mistake == Mistake::none)
      return judge_open(row, is_steady);
    if (!tie.summary.terms) row.source = {.timers = {own}, .needs_all = true};
    std::erase(row.source.timers, nullptr);
    Replayed& move = add_move(row);
    if (!is_proved && move.doubt.empty()) move.doubt = "its move may be noise";
    return true;
  }

  bool judge_open(Tested& row, bool is_steady) {
    Claim& claim = row.claim;
    found_.has_open_numbers = true;
    if (replays_.empty()) found_.has_untested_numbers = true;
    if (replays_.empty() && row.versions && is_moved_by_waits(*row.versions) &&
        !claims_.timers.empty()) {
      claim.replayed =
          &found_.moves.emplace_back(Replayed{.timers = claims_.timers,
                                              .by_faults = std::numeric_limits<double>::infinity(),
                                              .direction = 1});
      add_tie(claim, row.versions->with_waits < row.versions->traced.value,
              "it moved when waits were added, and no replay shows why");
      return true;
    }
    if (!row.versions) {
      claim.doubt = "a replayed run printed no number that surely matches it";
      return row.was_a_claim;
    }
    if (!row.movement.has_moved()) {
      if (would_show(*row.versions, changed_.all())) return false;
      if (row.versions->stretched)
        claim.doubt = "it has too few digits to show whether it moves with a timer";
      if (row.was_a_claim && std::isnormal(row.versions->traced.value))
        found_.stretch_to_show =
            std::max({found_.stretch_to_show, stretch_that_shows_in(row.versions->traced),
                      std::numeric_limits<double>::min()});
      return row.was_a_claim;
    }
    const bool is_far = std::abs(row.movement.by_faults) >= limits::move_for_an_error;
    found_.has_far_move |= is_far;
    if (!has_proved_move(row, is_steady)) {
      found_.has_unexplained_move |= is_far;
      const bool has_control = row.versions->same_clocks.has_value() ||
                               (row.versions->true_lengths && row.movement.by_faults == 0);
      found_.lacks_control |= !has_control;
      claim.doubt = has_control
                        ? "it differs between runs with the same clocks, or has too few digits"
                        : "the runs cannot tell its moves from noise; try --repeat 2";
      return row.was_a_claim;
    }
    const Replayed& move = add_move(row);
    found_.has_unexplained_move |= is_far && !move.doubt.empty();
    add_tie(claim, row.movement.by_stretch < 0,
            move.is_proportional && may_be_in_another_unit(claim, *row.source.timers.front())
                ? "it is about its timer's time in another unit"
                : "");
    return true;
  }

  void add_tie(Claim& claim, bool falls_with_time, const char* doubt) {
    const Candidate& timer = *claim.replayed->timers.front();
    const std::optional<Unit>& unit = claim.series->unit;
    claim.tie = &found_.ties.emplace_back(
        Tie{.summary = {.formula = {&timer, 0, timer.size()}},
            .basis = Basis::replay,
            .is_rate = unit ? unit->kind == Unit::Kind::rate : falls_with_time,
            .scale = std::numeric_limits<double>::quiet_NaN(),
            .doubt = doubt});
    for (const Candidate* own : claim.replayed->timers) {
      if (std::ranges::count(claims_.timers, own) > 0) continue;
      claims_.timers.push_back(own);
      found_.possible_timers.insert(own);
    }
  }

  Replayed& add_move(Tested& row) {
    const Movement& movement = row.movement;
    const Versions number = row.versions.value_or(Versions{});
    Replayed& move = found_.moves.emplace_back(Replayed{
        .needs_all = row.source.needs_all,
        .is_proportional = row.source.fits_one && row.claim.series->kind != Meaning::Kind::other,
        .by_faults = std::abs(movement.by_faults),
        .direction = movement.by_faults != 0 && movement.by_stretch != 0
                         ? movement.by_faults * movement.by_stretch
                         : 0});
    row.claim.replayed = &move;
    const auto any_timer = [&](bool ChangedTimer::* has) {
      return std::ranges::any_of(row.source.timers,
                                 [&](const TimerChange* change) { return change->faults.*has; });
    };
    for (const TimerChange* change : row.source.timers) move.timers.push_back(change->timer);
    move.has_true_lengths = any_timer(&ChangedTimer::is_corrected);
    if (move.by_faults == 0 || !number.true_lengths) return move;
    const double corrected = number.true_lengths->value;
    if (move.has_true_lengths && any_timer(&ChangedTimer::is_displaced)) {
      move.doubt = "a right timer that it may come from had to change along with a faulty one";
    } else if (took_another_path(RunKind::true_lengths)) {
      if (!(std::abs(std::log(number.with_waits.value_or(0) / corrected)) <=
            std::log(limits::agreement_with_waits)))
        move.doubt = "the program took another path when its timers were changed";
    } else if (any_timer(&ChangedTimer::has_guessed_lengths)) {
      move.by_faults = std::numeric_limits<double>::infinity();
    } else if (move.has_true_lengths && std::isfinite(corrected)) {
      move.corrected = corrected;
    }
    return move;
  }

  Claims& claims_;
  Replays& found_;
  ChangedTimers changed_;
  std::map<RunKind, const Rerun*> replays_;
};

}  // namespace

void tie_by_replay(const std::deque<Discovery>& processes, const Evidence& evidence,
                   Claims& claims) {
  claims.replays = {};
  claims.timers = claims.traced_timers;
  std::deque<Series>& others = claims.replays.other_series;
  others = find_series(evidence.output, harnesses_of(processes), Numbers::all);
  add_full_values(evidence.values, others);
  std::erase_if(others, [](const Series& series) {
    return series.kind != Meaning::Kind::other || series.ratio != Meaning::Ratio::none;
  });

  std::map<std::pair<const Series*, std::uint32_t>, const Claim*> known;
  for (const Claim& claim : claims.traced) known[{claim.series, claim.position}] = &claim;
  std::vector<std::vector<Tested>> by_series;
  std::vector<WantedNumber> wanted;
  for (const std::deque<Series>* some : {&claims.series, &others}) {
    for (const Series& series : *some) {
      std::vector<Tested>& rows = by_series.emplace_back();
      for (std::uint32_t i = 0; i < series.size() && !series.is_stamp; ++i) {
        const auto claim = known.find({&series, i});
        const bool is_a_claim = claim != known.end();
        // A number that is tied to CPU work, or to a log's clock, is known not to be a claim.
        if (!is_a_claim && claims.ties.at({&series, i}) != nullptr) continue;
        const Tested& row = rows.emplace_back(
            Tested{is_a_claim ? *claim->second : Claim{{&series, i}}, is_a_claim});
        wanted.push_back({series.text_of(i), row.claim.reading().value, is_a_claim});
      }
    }
  }
  claims.replays.numbers = RerunNumbers(evidence, wanted);

  ReplayJudge judge(processes, evidence, claims);
  std::vector<Claim> all;
  for (std::vector<Tested>& rows : by_series) judge.judge(std::move(rows), all);
  std::ranges::stable_sort(all, {}, &Place::order);
  claims.all = std::move(all);
}

}  // namespace gputrace
