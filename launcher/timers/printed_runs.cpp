#include "launcher/timers/printed_runs.h"

#include <algorithm>
#include <map>

namespace gputrace {

std::vector<EventCandidate> find_event_candidates(std::vector<Run>& runs, const WorkSums& sums) {
  std::vector<EventCandidate> candidates;
  std::map<std::tuple<std::string_view, std::string_view, std::uint32_t>, std::size_t> known;
  for (Run& run : runs) {
    if (!run.reported_ms) continue;
    const auto [entry, is_new] = known.try_emplace(
        {run.start_stack->key(), run.stop_stack->key(), run.thread}, candidates.size());
    if (is_new) {
      using Source = Candidate::Source;
      const Source source =
          run.reading->api == Api::opencl ? Source::device_clock : Source::cuda_events;
      candidates.push_back({.candidate = {.source = source, .sums = &sums}});
    }
    EventCandidate& found = candidates[entry->second];
    run.sample = static_cast<std::uint32_t>(found.runs.size());
    found.candidate.samples.push_back({*run.reported_ms, run.range.value_or(WorkRange{})});
    found.runs.push_back(&run);
  }
  return candidates;
}

std::vector<Candidate> find_untimed_candidates(const Timeline& timeline) {
  std::vector<Candidate> candidates;
  for (const auto& [timestamps, intervals] : timeline.untimed_intervals) {
    candidates.push_back(
        {.standing = Candidate::Standing::plausible, .source = Candidate::Source::device_clock});
    for (const double milliseconds : intervals) candidates.back().samples.push_back({milliseconds});
  }
  return candidates;
}

void attach_matches(const Candidate& candidate, std::span<Run* const> runs) {
  const auto size_of = [](const Match& match) { return match.summary.last - match.summary.first; };
  for (const Match& match : candidate.matches) {
    for (Run* run : runs.subspan(match.summary.first, size_of(match))) {
      // The number that says the most about this one run.
      if (run->printed == nullptr || size_of(match) < size_of(*run->printed)) run->printed = &match;
      if (match.true_unit != nullptr) run->mislabelled = &match;
      run->printed_line = run->printed->line;
    }
  }
}

const std::string* find_printed_zero(const Output& output) {
  const std::string* line = nullptr;
  for (const Series& series : output.series) {
    const auto zero = std::ranges::find_if(series.numbers, [](const PrintedNumber& number) {
      return number.unit != nullptr && number.readings.front().value == 0;
    });
    if (zero == series.numbers.end()) continue;
    if (line != nullptr) return nullptr;
    line = &output.lines[zero->line];
  }
  return line;
}

}  // namespace gputrace
