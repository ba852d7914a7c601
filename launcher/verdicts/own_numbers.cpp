#include "launcher/verdicts/own_numbers.h"

#include <algorithm>
#include <set>

#include "launcher/support/words.h"
#include "launcher/verdicts/judged_run.h"

namespace gputrace {
namespace {

constexpr std::size_t most_named_rows = 16;

/// Its column, or else the last word before it. Both are the same in every run.
std::string name_of_series(const Series& series) {
  const std::string_view line = series.line_of(0);
  const std::string before =
      words_of(line.substr(0, static_cast<std::size_t>(series.text_of(0).data() - line.data())));
  const std::string_view words = trimmed(before, " #0123456789");
  return series.column.empty() ? std::string(words.substr(words.rfind(' ') + 1)) : series.column;
}

bool lies_within(const ChosenNumber& number, std::string_view text) {
  return std::less_equal()(text.data(), number.text.data()) &&
         std::less()(number.text.data(), text.data() + text.size());
}

void cut(std::vector<OutputStream>& output, std::vector<ChosenNumber> chosen) {
  const auto start_of = [](const ChosenNumber& number) { return number.text.data(); };
  for (OutputStream& file : output) {
    if (!file.is_a_file()) continue;
    std::vector<ChosenNumber> own;
    std::ranges::copy_if(chosen, std::back_inserter(own),
                         [&](const ChosenNumber& one) { return lies_within(one, file.text); });
    std::erase_if(chosen, [&](const ChosenNumber& one) { return lies_within(one, file.text); });
    std::ranges::sort(own, {}, start_of);
    file.text = excerpt_of(file.text, own);
  }
  std::erase_if(output,
                [](const OutputStream& one) { return one.is_a_file() && one.text.empty(); });
}

}  // namespace

void keep_the_same(const KeptLabels& labels, std::vector<OutputStream>& output) {
  if (std::ranges::none_of(output, &OutputStream::is_a_file)) return;
  const std::deque<Series> all = find_series(output, {}, Numbers::all);
  std::vector<ChosenNumber> chosen;
  for (const Series& series : all) {
    if (series.is_stamp) continue;
    const auto known = labels.find(name_of_series(series));
    if (known == labels.end()) continue;
    for (std::uint32_t i = 0; i < series.size(); ++i)
      chosen.push_back(
          {series.text_of(i), &series, known->second.with_name, known->second.with_sizes});
  }
  cut(output, std::move(chosen));
}

void keep_own_values(Evidence& evidence) {
  if (evidence.values.empty() && evidence.reruns.empty()) return;
  const FoundClaims found(evidence);
  std::set<const trace::SeenValue*> own = found.claims->ties.divisions;
  for (const auto& [place, tie] : found.claims->ties.entries()) own.insert(place.number().seen);
  for (const Claim& claim : found.claims->all) own.insert(claim.number().seen);
  for (const auto& [timer, division] : found.claims->used) own.insert(division);
  own.insert(found.claims->replays.values.begin(), found.claims->replays.values.end());
  const auto own_values = [&](const std::vector<trace::SeenValue>& all) {
    std::vector<trace::SeenValue> kept;
    std::ranges::copy_if(all, std::back_inserter(kept),
                         [&](const trace::SeenValue& seen) { return own.contains(&seen); });
    return kept;
  };
  // Also keep a value that is the only proof that a number is not a time, though its digits fit a
  // timer.
  const std::vector<trace::SeenValue> kept = own_values(evidence.values);
  const auto without = find_claims(found.processes, evidence.output, kept);
  std::set<std::pair<std::uint32_t, std::uint32_t>> tied;
  for (const auto& [place, tie] : without->ties.entries()) tied.insert(place.order());
  for (const Series& series : found.claims->series) {
    for (const PrintedNumber& number : series.numbers) {
      if (tied.contains({number.line, number.offset})) own.insert(number.seen);
    }
  }
  evidence.values = own_values(evidence.values);
  for (Rerun& run : evidence.reruns) run.values = own_values(run.values);
}

KeptLabels keep_own_numbers(Evidence& evidence) {
  const auto has_files = [](const auto& run) {
    return std::ranges::any_of(run.output, &OutputStream::is_a_file);
  };
  if (!has_files(evidence) && std::ranges::none_of(evidence.reruns, has_files)) return {};
  const FoundClaims found(evidence);
  const auto& claims = found.claims;
  std::set<const OutputStream*> explained;
  std::map<const Series*, std::string> names;
  std::map<std::pair<const OutputStream*, std::string>, std::size_t> rows;
  for (const Claim& claim : claims->all) {
    const Series& series = *claim.series;
    if (!series.stream->is_a_file()) continue;
    if (claim.tie != nullptr) explained.insert(series.stream);
    if (!names.contains(&series)) names[&series] = name_of_series(series);
    ++rows[{series.stream, names[&series]}];
  }
  std::vector<ChosenNumber> chosen;
  KeptLabels labels;
  for (const Claim& claim : claims->all) {
    const Series& series = *claim.series;
    if (!series.stream->is_a_file()) continue;
    const std::size_t count = rows[{series.stream, names[&series]}];
    // A short table that a timer explains holds results. Any other table may hold private data.
    const bool is_results = explained.contains(series.stream) && count <= most_named_rows;
    // A rate's count of work may be among the sizes.
    const bool with_sizes = (is_results && count > 1) || (claim.is_rate() && claim.tie != nullptr);
    chosen.push_back({series.text_of(claim.position), &series, is_results, with_sizes});
    labels[names[&series]] = {.with_name = is_results, .with_sizes = with_sizes};
  }
  cut(evidence.output, std::move(chosen));
  for (Rerun& run : evidence.reruns) keep_the_same(labels, run.output);
  return labels;
}

}  // namespace gputrace
