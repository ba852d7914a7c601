// What a rule is, and the list of them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/counts/check.h"
#include "launcher/ties/claims.h"
#include "launcher/timers/measure/timer.h"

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
  /// Where the time went, if that is the point.
  std::optional<Split> split;
};

/// Runs of one timer that went into one printed number, or that went into none.
struct Usage {
  /// All the runs between the same two calls.
  std::span<const MeasuredRun> all_runs;
  /// Which of `all_runs` are meant, and how they are combined. It is their mean if nothing was
  /// printed.
  Formula formula;
  const Claim* claim = nullptr;
  /// The program printed other runs of the timer and not these, as it would drop a warm-up.
  bool is_dropped = false;
  /// Nothing printed is tied to the timer, but the program was seen to use its interval.
  bool is_used = false;
  /// These runs were not printed, but runs between the same lines were, for another caller.
  bool is_printed_elsewhere = false;
  /// The worst that earlier rules have found.
  Severity severity = Severity::note;
  /// What the runs show of the claim's count of work.
  CheckedWork work;
  /// If the claim adds up several timers, the runs of them all. Otherwise empty.
  Runs summed;

  [[nodiscard]] std::span<const MeasuredRun> runs() const {
    return all_runs.subspan(formula.first, formula.size());
  }
  /// Empty if nothing was printed.
  [[nodiscard]] const Label& label() const;
  /// Applies the formula to `milliseconds` of each run.
  [[nodiscard]] double total(const std::function<double(const MeasuredRun&)>& milliseconds) const;
};

/// The fault that a rule finds in a usage.
struct Objection {
  Severity severity = Severity::note;
  /// The runs that it concerns. None if the rule has nothing to say.
  Runs runs;
  /// For a note: why the number cannot be confirmed, if it cannot.
  std::string_view doubt;
};

/// What a rule has to add about a timer that is right.
struct Advice {
  Runs runs;
  Explanation explanation;
};

/// A finding that lies in no timer's runs.
struct Remark {
  const Location* location = nullptr;
  std::size_t count = 0;
  Explanation explanation;
  /// The processes in which it happened, if that is known.
  std::set<std::uint32_t> processes;
  std::string printed_line;
  /// Positions in Facts::claims. A remark that objects to none is a note.
  std::vector<std::size_t> objects_to;
  Severity severity = Severity::error;
};

/// The result so far for one claim, from the rules that judge usages.
struct JudgedSoFar {
  std::optional<std::size_t> timer;
  bool is_proved = false;
  Severity severity = Severity::note;
  bool has_right_count = false;
  /// Mostly null. A program may print a million numbers, so this is kept small.
  std::shared_ptr<const Peak> peak;
};

/// All that the earlier stages have found.
struct Facts {
  std::span<const Timeline* const> timelines;
  std::span<const Timer> timers;
  std::span<const Claim> claims;
  /// For each timer, whether some claim comes from it.
  std::vector<bool> is_printed;
  Conditions conditions;
  /// One for each claim.
  std::vector<JudgedSoFar> judged;
};

/// A rule judges usages, advises on timers or makes remarks.
struct Rule {
  std::string_view name;
  Objection (*judge)(const Usage& usage) = nullptr;
  /// Called for one typical run among those with a timer's worst judgement.
  Explanation (*explain)(const Timer& timer, const Usage& usage, const MeasuredRun& run) = nullptr;
  /// What the formula would give once the fix is made. Null, or nothing, if that is unknown.
  std::optional<double> (*repair)(const Usage& usage) = nullptr;
  std::vector<Remark> (*remarks)(const Facts& facts) = nullptr;
  /// Called only for a timer that waits for its work, and has no error or warning.
  Advice (*advise)(const Timer& timer) = nullptr;
  /// The fault is in the program's arithmetic, so correcting the runs' times would not fix it.
  bool is_in_arithmetic = false;
};

/// Of two findings that are equally severe, the earlier rule gives the verdict.
std::span<const Rule* const> all_rules();

}  // namespace gputrace
