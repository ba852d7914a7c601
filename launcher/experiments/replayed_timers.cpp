#include "launcher/experiments/replayed_timers.h"

#include <algorithm>
#include <map>

#include "launcher/timers/discover/likely_timers.h"

namespace gputrace {
namespace {

using Shape = Candidate::Shape;

/// Of the pairs that are not known to be timers, at most this many are tried in a process, with
/// this many runs in all.
constexpr std::size_t most_possible_timers = 200;
constexpr std::size_t most_possible_runs = 500'000;

bool may_be_a_timer(const Candidate& pair) {
  return pair.parent == nullptr && pair.size() > 0 &&
         (pair.shape <= Shape::user_reads || are_dates_around_work(pair)) &&
         pair.involves_gpu(0, pair.size());
}

/// The user's lines that lead to a harness's timer.
std::string call_of(const Candidate& timer) {
  std::string lines;
  for (const Location& frame : timer.stop_stack()->frames()) {
    if (frame.is_user_code()) lines += frame.key() + '\n';
  }
  return lines;
}

/// For each call of a harness, the last timer that it reads.
std::map<std::string, const Candidate*> results_of_harnesses(const Discovery& process) {
  std::map<std::string, const Candidate*> results;
  for (const Candidate& timer : process.candidates) {
    if (timer.harness == nullptr || timer.shape != Shape::gpu_timer || timer.size() == 0) continue;
    const Candidate*& last = results[call_of(timer)];
    if (last == nullptr || last->time_of(last->size() - 1) < timer.time_of(timer.size() - 1))
      last = &timer;
  }
  return results;
}

}  // namespace

ReplayedTimers timers_to_replay(const Discovery& process, const Claims& claims) {
  const std::set<const Candidate*> known(claims.timers.begin(), claims.timers.end());
  const auto results = results_of_harnesses(process);
  const auto is_a_trial = [&](const Candidate& timer) {
    if (timer.harness == nullptr || claims.ties.is_printed(timer)) return false;
    const auto result = results.find(call_of(timer));
    return timer.shape != Shape::gpu_timer || result->second != &timer;
  };
  ReplayedTimers found;
  std::vector<const Candidate*> possible;
  std::vector<const Candidate*> sure;
  for (const Candidate& timer : process.candidates) {
    if (!known.contains(&timer) && !may_be_a_timer(timer)) continue;
    if (is_a_trial(timer)) {
      found.kept.push_back(&timer);
    } else {
      (known.contains(&timer) ? sure : possible).push_back(&timer);
    }
  }
  const auto is_tight = [](const Candidate* pair) {
    return pair->reads.empty() || pair->adjacent > 0;
  };
  std::ranges::stable_partition(possible, is_tight);
  possible.resize(std::min(possible.size(), most_possible_timers));
  std::size_t runs = 0;
  for (const Candidate* pair : possible) {
    runs += pair->size();
    if (runs > most_possible_runs) break;
    (is_tight(pair) ? found.changed : found.watched).push_back(pair);
  }
  // Sort longest first, so that if a total and its last part share a stop, the part's length wins.
  const auto by_length = [](const Candidate* timer) { return -timer->samples.back().milliseconds; };
  std::ranges::stable_sort(found.changed, {}, by_length);
  std::ranges::stable_sort(sure, {}, by_length);
  found.changed.insert(found.changed.end(), sure.begin(), sure.end());
  return found;
}

}  // namespace gputrace
