#include "launcher/verdicts/claim_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>

#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "launcher/verdicts/objections.h"
#include "launcher/verdicts/quote.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

std::string name_of(const Formula& runs) {
  if (runs.statistic != Statistic::quantile)
    return std::array{"mean", "sum", "", "harmonic mean"}.at(
        static_cast<std::size_t>(runs.statistic));
  const double last = runs.size() - 1;
  if (runs.position == 0 || runs.position == last) return runs.position == 0 ? "min" : "max";
  return std::abs(runs.position - last / 2) <= 0.5
             ? "median"
             : fmt::format("p{:.3g}", 100 * runs.position / last);
}

/// "mean of bench.py:20-23, runs 11-60".
std::string text_of(const Summary& time, const Measurements& measured) {
  if (time.terms) {
    // A timing helper counts as a separate timer for each caller, so merge equal descriptions.
    std::vector<std::string> terms;
    std::map<std::string, std::size_t> paths;
    for (const Term& term : *time.terms) {
      const std::string text = text_of(term.summary, measured);
      if (paths[text]++ == 0) terms.push_back(text);
    }
    for (std::string& text : terms) {
      if (paths[text] > 1) text = fmt::format("{}, added over {} callers", text, paths[text]);
    }
    return terms.size() == 1 ? terms.front() : fmt::format("({})", fmt::join(terms, ") + ("));
  }
  const Formula& runs = time.formula;
  const Candidate& timer = *runs.candidate;
  std::string text = "the host's time";
  if (const auto own = measured.runs_of.find(&timer); own != measured.runs_of.end()) {
    const Timer& last = measured.timers[own->second[runs.last - 1].timer];
    text = label_of({.start = *last.start, .stop = *last.stop});
  }
  if (runs.size() > 1) text = fmt::format("{} of {}", name_of(runs), text);
  const std::uint32_t first = timer.position_in_whole(runs.first) + 1;
  const std::uint32_t last = timer.position_in_whole(runs.last - 1) + 1;
  if (runs.size() == 1 && timer.whole().size() > 1) text += fmt::format(", run {}", first);
  if (runs.size() > 1 && runs.size() < timer.whole().size()) {
    text += last - first < runs.size()
                ? fmt::format(", runs {}-{}", first, last)
                : fmt::format(", {} of runs {}-{}", runs.size(), first, last);
  }
  return text;
}

std::string formula_of(const Ratio& ratio, std::span<const Term> terms,
                       const Measurements& measured) {
  const auto side = [&](std::size_t i) {
    const Summary& time = terms[i].summary;
    // Counts that are equal cancel.
    const double divisor =
        time.divisor *
        (std::abs(ratio.counts[0] / ratio.counts[1] - 1) < 1e-4 ? 1 : ratio.counts.at(i));
    const std::string text =
        text_of(time, measured) + (divisor != 1 ? fmt::format(" / {:.6g}", divisor) : "");
    return text.find_first_of(",/") != npos ? '(' + text + ')' : text;
  };
  constexpr std::array forms{"{} / {}", "100 * {} / {}", "100 * ({} / {} - 1)",
                             "100 * (1 - {} / {})"};
  return fmt::format(fmt::runtime(forms.at(static_cast<std::size_t>(ratio.form))), side(0),
                     side(1));
}

/// A remark for the reader on a ratio that is not refuted, or empty.
std::string remark_on(const Audit& audit, const Claim& claim) {
  constexpr double least_factor = 1.2;
  const Ratio ratio = claim.tie->ratio.value_or(Ratio{});
  // Skip a part's percentage of its whole: nobody expects those two sides to be comparable.
  if (!claim.series->reads_as_claim && ratio.form != Ratio::Form::factor) return {};
  const double printed = ratio.quotient_for(claim.reading().value);
  const double by_gpu = audit.by_gpu ? ratio.quotient_for(*audit.by_gpu) : printed;
  std::vector<std::string> parts;
  if (std::max(by_gpu / printed, printed / by_gpu) >= least_factor) {
    parts.push_back(fmt::format(
        "by the GPU's own times it is {}{}", rounded(audit.by_gpu.value_or(0)),
        (by_gpu > 1) != (printed > 1) ? ", so the side with the faster kernels loses on launch cost"
                                      : ", and the rest is launch cost"));
  }
  std::vector<std::string_view> differences;
  for (const Difference difference : audit.differences) {
    if (difference != audit.unfair) differences.push_back(name_of(difference));
  }
  if (!differences.empty())
    parts.push_back(fmt::format("its sides differ in {}", fmt::join(differences, ", ")));
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// The count in a rate is in the rate's own unit, so that the formula gives the printed number.
std::string formula_of(const Claim& claim, const Measurements& measured) {
  const Tie& tie = *claim.tie;
  if (tie.ratio) return formula_of(*tie.ratio, *tie.summary.terms, measured);
  std::string time = text_of(tie.summary, measured);
  if (tie.mistake == Mistake::upside_down)
    return fmt::format("{} / {:.6g}", time, tie.mistake_size);
  if (tie.is_rate) {
    const double count =
        tie.scale / claim.series->unit.value_or(Unit{.milliseconds = 1e3}).milliseconds;
    if (tie.summary.terms) time = '(' + time + ')';
    return std::isfinite(count) ? fmt::format("{:.6g} / {}", count, time) : "a count / " + time;
  }
  if (const double divisor = tie.summary.divisor * tie.items; divisor > 1)
    time = fmt::format(fmt::runtime(tie.summary.terms ? "({}) / {:.0f}" : "{} / {:.0f}"), time,
                       divisor);
  if (tie.mistake == Mistake::multiplied || tie.mistake == Mistake::divided)
    time +=
        fmt::format(" {} {:.0f}", tie.mistake == Mistake::divided ? '/' : '*', tie.mistake_size);
  return time;
}

ClaimTerm term_of(const Summary& time, double count, const Measurements& measured) {
  ClaimTerm term{text_of(time, measured), time.milliseconds / count};
  const auto own = measured.runs_of.find(time.formula.candidate);
  if (own == measured.runs_of.end() || time.terms) return term;
  const Usage usage{own->second, time.formula};
  if (const std::optional<double> busy = busy_ms_of(usage))
    term.gpu_ms = *busy / time.divisor / count;
  term.is_estimated = std::ranges::any_of(
      usage.runs(), [](const MeasuredRun& run) { return run.truth.is_estimated; });
  term.process = usage.runs().front().timeline->process;
  term.start = usage.runs().front().start_time;
  term.stop = usage.runs().back().stop_time;
  return term;
}

std::vector<ClaimTerm> terms_in(const Claim& claim, const Measurements& measured) {
  const Tie& tie = *claim.tie;
  // Listing the terms of every row of a long running mean would take quadratic time.
  constexpr std::size_t most_runs_in_all_rows = 10'000'000;
  if (std::size_t{tie.summary.formula.size()} * claim.series->size() > most_runs_in_all_rows &&
      claim.position + 1 < claim.series->size())
    return {};
  const double items = std::max(tie.items, 1.0);
  if (!tie.summary.terms) return {term_of(tie.summary, items, measured)};
  std::vector<ClaimTerm> terms;
  for (const Term& term : *tie.summary.terms)
    terms.push_back(term_of(term.summary, tie.summary.divisor * items, measured));
  return terms;
}

void add_proof(const Claim& claim, const Outcome& outcome, const Measurements& measured,
               JudgedClaim& judged) {
  const auto add_timer = [&](const Candidate* timer, std::uint32_t run) {
    const auto runs = measured.runs_of.find(timer);
    if (runs != measured.runs_of.end() &&
        std::ranges::count(judged.timers, runs->second[run].timer) == 0)
      judged.timers.push_back(runs->second[run].timer);
  };
  if (outcome.timer) judged.timers = {*outcome.timer};
  if (!outcome.is_by_replay) {
    judged.basis = claim.tie->basis;
    judged.formula = formula_of(claim, measured);
    judged.terms = terms_in(claim, measured);
    for (const Term& term :
         claim.tie->summary.terms ? *claim.tie->summary.terms : std::vector<Term>())
      add_timer(term.summary.formula.candidate, term.summary.formula.last - 1);
    return;
  }
  const std::vector<const Candidate*>& timers = claim.replayed->timers;
  for (const Candidate* timer : timers) {
    if (timers.size() > 1) add_timer(timer, timer->size() - 1);
  }
  std::vector<std::string> labels;
  for (const std::size_t timer : judged.timers) {
    const std::string label =
        label_of({.start = *measured.timers[timer].start, .stop = *measured.timers[timer].stop});
    if (std::ranges::count(labels, label) == 0) labels.push_back(label);
  }
  judged.basis = Basis::replay;
  judged.formula =
      fmt::format("moves with {}", fmt::join(labels, claim.replayed->needs_all ? " and " : " or "));
}

}  // namespace

JudgedClaim describe(const Claim& claim, const Outcome& outcome) {
  const Series& series = *claim.series;
  const std::string_view text = series.text_of(claim.position);
  JudgedClaim judged{
      .text = std::string(text),
      .value = claim.reading().value,
      .unit = series.unit ? series.unit->name : "",
      .is_rate = claim.is_rate(),
      .is_ratio = claim.is_ratio(),
      .is_other =
          claim.is_tied_by_replay() && series.kind < Meaning::Kind::duration && !claim.is_ratio(),
      .label = squeezed(series.text),
      .line = std::string(series.line_of(claim.position)),
      .quote = series.stream->is_a_file()
                   ? fmt::format("{} ({})", quote_of(claim), trace::base_name(series.stream->name))
                   : quote_of(claim),
      .source = series.stream->name,
      .series =
          series.numbers.front().line * std::size_t{4096} + series.numbers.front().offset % 4096,
      .timer = outcome.timer,
      .corrected = outcome.corrected,
      .corrected_by = outcome.was_printed ? with_true_lengths : "",
      .is_slowed = outcome.is_slowed,
      .untraced = outcome.untraced,
      .work = outcome.work};
  give_verdict(judged, outcome);
  if (outcome.gpu_ms && judged.verdict == ClaimVerdict::confirmed)
    judged.remark = fmt::format("it is the host's time, and the GPU took {}",
                                duration(*outcome.gpu_ms / claim.tie->summary.divisor));
  if (outcome.work.audit && judged.verdict != ClaimVerdict::refuted)
    judged.remark = remark_on(*outcome.work.audit, claim);
  return judged;
}

ClaimList list_claims(std::span<const Claim> claims, std::span<const Outcome> outcomes,
                      const Measurements& measured) {
  ClaimList list;
  std::size_t unlisted = 0;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const ClaimVerdict verdict = verdict_on(outcomes[i]);
    const bool is_confirmed = verdict == ClaimVerdict::confirmed;
    if (++list.counts[verdict] <= (is_confirmed ? most_confirmed_claims : most_other_claims)) {
      JudgedClaim& judged = list.claims.emplace_back(describe(claims[i], outcomes[i]));
      judged.position = i;
      if (outcomes[i].is_proved) add_proof(claims[i], outcomes[i], measured, judged);
    } else if (!is_confirmed) {
      ++unlisted;
    }
  }
  if (unlisted > 0) {
    list.gap = {output_limit,
                fmt::format("{} that could not be confirmed are counted, but not listed.",
                            counted(unlisted, "printed number")),
                "print fewer timings"};
  }
  return list;
}

}  // namespace gputrace
