#include "launcher/verdicts/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace gputrace {
namespace {

template <class Item>
void append(std::vector<Item>& to, const std::vector<Item>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

std::string key_of(const WorkSummary& work) { return work.name; }
std::string key_of(const RangeSummary& range) { return range.name; }
std::string key_of(const TimerSummary& timer) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", name_of(timer.kind), timer.start.key(), timer.stop.key(),
                     timer.kernel, timer.shape);
}

void absorb(WorkSummary& into, const WorkSummary& other) {
  into.add(other);
  for (const auto& [size, calls] : other.timed) into.timed[size].add(calls);
  into.is_untimed = into.is_untimed && other.is_untimed;
}

void absorb(RangeSummary& into, const RangeSummary& other) {
  append(into.lengths, other.lengths);
  append(into.busy, other.busy);
  into.is_estimated = into.is_estimated || other.is_estimated;
}

void absorb(Finding& into, const Finding& other) {
  into.count += other.count;
  into.timer_runs += other.timer_runs;
  append(into.processes, other.processes);
  append(into.runs, other.runs);
}

void absorb(TimerSummary& into, const TimerSummary& other) {
  if (other.severity > into.severity || into.verdict == verdict_ok) {
    into.severity = other.severity;
    into.verdict = other.verdict;
  }
  if (into.printed.empty()) into.printed = other.printed;
  append(into.runs, other.runs);
  if (!into.split) into.split = other.split;
  if (!into.split || !other.split || into.runs.empty()) return;
  const double weight =
      static_cast<double>(other.runs.size()) / static_cast<double>(into.runs.size());
  for (const PartName& name : all_parts)
    (*into.split)[name.part] =
        std::lerp((*into.split)[name.part], (*other.split)[name.part], weight);
}

/// `positions` gets the place in the result of each item of each report, in turn.
template <class Item>
std::vector<Item> merged(std::vector<Report>& reports, std::vector<Item> Report::* list,
                         std::vector<std::size_t>* positions = nullptr) {
  std::vector<Item> all;
  std::map<std::string, std::size_t> known;
  for (Report& report : reports) {
    // Items with equal keys within one report were kept apart on purpose, so they stay apart.
    std::map<std::string, int> seen;
    for (Item& item : report.*list) {
      const std::string key = key_of(item);
      const auto [entry, is_new] =
          known.try_emplace(fmt::format("{} {}", seen[key]++, key), all.size());
      if (positions != nullptr) positions->push_back(entry->second);
      if (is_new) {
        all.push_back(std::move(item));
      } else {
        absorb(all[entry->second], item);
      }
    }
  }
  return all;
}

void absorb(Conditions& into, const Conditions& other) {
  if (into.samples == 0) {
    into = other;
  } else if (other.samples > 0) {
    into.samples += other.samples;
    into.other_processes = std::max(into.other_processes, other.other_processes);
    into.lowest_sm_mhz = std::min(into.lowest_sm_mhz, other.lowest_sm_mhz);
    into.highest_sm_mhz = std::max(into.highest_sm_mhz, other.highest_sm_mhz);
    for (const std::string& reason : other.throttle_reasons) {
      if (std::ranges::count(into.throttle_reasons, reason) == 0)
        into.throttle_reasons.push_back(reason);
    }
  }
}

/// Moves the processes and the picture, and renumbers what refers to them.
void move_processes(Report& from, Report& to) {
  const auto first = static_cast<std::uint32_t>(to.processes.size());
  for (Finding& finding : from.findings) {
    if (finding.runs.empty() && finding.processes.empty() && !from.processes.empty())
      finding.processes = {0};
    for (std::uint32_t& process : finding.processes) process += first;
    for (Measurement& run : finding.runs) run.process += first;
  }
  for (TimerSummary& timer : from.timers) {
    for (Measurement& run : timer.runs) run.process += first;
  }
  for (JudgedClaim& claim : from.claims) {
    for (ClaimTerm& term : claim.terms) term.process += first;
  }
  for (Slice slice : std::exchange(from.picture.slices, {})) {
    slice.process += first;
    slice.name += static_cast<std::uint32_t>(to.picture.names.size());
    to.picture.slices.push_back(slice);
  }
  append(to.picture.names, from.picture.names);
  append(to.processes, from.processes);
}

/// `timers` has the merged position of each timer of each report, in turn.
void move_claims(std::vector<Report>& reports, std::span<const std::size_t> timers, Report& to) {
  for (Report& report : reports) {
    for (JudgedClaim& claim : report.claims) {
      if (claim.timer) claim.timer = timers[*claim.timer];
      for (std::size_t& timer : claim.timers) timer = timers[timer];
      to.claims.push_back(std::move(claim));
    }
    for (const ClaimVerdict verdict : all_claim_verdicts)
      to.claim_counts[verdict] += report.claim_counts[verdict];
    timers = timers.subspan(report.timers.size());
  }
}

std::optional<Gap> check_ranks(const std::vector<JobProcess>& processes) {
  std::map<int, std::set<std::string>> hosts;
  std::set<int> sizes;
  for (const JobProcess& process : processes) {
    if (!process.rank) continue;
    hosts[*process.rank].insert(process.host);
    sizes.insert(process.job_size);
  }
  if (sizes.size() > 1 ||
      std::ranges::any_of(hosts, [](const auto& rank) { return rank.second.size() > 1; })) {
    return Gap{"ranks-mixed", "The traces are from more than one job.",
               "give each job a folder of its own"};
  }
  if (sizes.empty() || std::ssize(hosts) == *sizes.begin()) return std::nullopt;
  return Gap{"ranks-missing",
             fmt::format("There are traces of {} of {} ranks.", hosts.size(), *sizes.begin()),
             "gather every rank's trace in the folder"};
}

}  // namespace

Report merge_reports(std::vector<Report> reports) {
  const auto first_rank = [](const Report& report) {
    return report.processes.empty() ? std::nullopt : report.processes.front().rank;
  };
  std::ranges::stable_sort(reports, {}, first_rank);
  Report all;
  for (Report& report : reports) {
    all.used_gpu |= report.used_gpu;
    all.order_only |= report.order_only;
    all.is_partial |= report.is_partial;
    if (report.reruns) all.reruns = report.reruns;
    absorb(all.conditions, report.conditions);
    move_processes(report, all);
    if (report.lines) {
      append(*report.lines, all.lines.value_or(std::vector<LineUse>()));
      all.lines = merge_lines(std::move(*report.lines));
    }
    for (auto& [file, lines] : report.sources) all.sources[file].merge(lines);
    for (const Gap& gap : report.gaps) add_once(all.gaps, gap);
  }
  if (const auto gap = check_ranks(all.processes)) all.gaps.push_back(*gap);
  all.findings = merged(reports, &Report::findings);
  std::vector<std::size_t> timers;
  all.timers = merged(reports, &Report::timers, &timers);
  move_claims(reports, timers, all);
  all.kernels = merged(reports, &Report::kernels);
  all.copies = merged(reports, &Report::copies);
  all.ranges = merged(reports, &Report::ranges);
  sort_report(all);
  return all;
}

}  // namespace gputrace
