#include "launcher/timers/discover/library_timers.h"

#include <algorithm>
#include <string>

namespace gputrace {
namespace {

/// The innermost frame that is the user's or a package's, from `first` outwards. Null if there is
/// none.
const Location* owner_from(const StackFrame& first, const Stack& stack) {
  const Frames outer = stack.frames_from(first);
  const auto owner = std::ranges::find_if(outer, [&](const Location& frame) {
    return frame.role > Role::cuda_runtime && frame.role != Role::harness;
  });
  return owner != outer.end() ? &*owner : nullptr;
}

/// Whether a package makes both the start and the stop call by itself: on its own thread, as in a
/// backward pass, or in one package function that one line calls twice.
bool are_called_by_package(const Stack& start, const Stack& stop) {
  const StackFrame& first = start.site();
  const StackFrame& last = stop.site();
  if (first.role == Role::package || last.role == Role::package) return true;
  const Frames starts = start.frames_under(first);
  const Frames stops = stop.frames_under(last);
  return first.is_same_line(last) && !starts.empty() && !stops.empty() &&
         starts.back().role == Role::package && starts.back().in_same_function(stops.back());
}

}  // namespace

void find_harness(ClockSite& site, bool counts_cpu_time) {
  const Harness* harness = nullptr;
  std::string functions;
  for (const Location& frame : site.stack->frames()) {
    if (frame.role != Role::harness && (frame.is_python || frame.is_user_code())) break;
    if (harness == nullptr && frame.role == Role::harness) harness = harness_of(frame);
    (functions += frame.short_function()) += ' ';
  }
  if (harness == nullptr || !harness->start || !harness->stop ||
      (counts_cpu_time && !harness->fix_for_cpu_clock.empty()))
    return;
  site.starts = std::regex_search(functions, *harness->start);
  site.stops = std::regex_search(functions, *harness->stop);
  if (!site.starts && !site.stops) return;
  site.harness = harness;
  site.is_direct = true;
}

bool is_a_harness_timer(const Candidate& pair) {
  const ClockSite& start = *pair.start;
  const ClockSite& stop = *pair.stop;
  if (start.harness != stop.harness || !start.starts || !stop.stops || pair.adjacent == 0)
    return false;
  if (!start.stops) return true;
  // If one function both starts and stops the timer, both reads must be in one call of it.
  const auto [first, last] = deepest_shared_frames(*start.stack, *stop.stack);
  return first != nullptr && first->role == Role::harness && first->line < last->line &&
         start.stack->frames().front().depth <= first->depth + 1;
}

bool is_a_package_timer(const Candidate& pair, WorkRange work) {
  const Stack& start = *pair.start->stack;
  const Stack& stop = *pair.stop->stack;
  const Location& reader = start.frames().front();
  if (work.size() == 0 || reader.role != Role::package ||
      reader.module != stop.frames().front().module ||
      pair.start->reads.front() >= pair.stop->reads.front() ||
      pair.start->reads.size() > pair.reads.size() + 1)
    return false;
  const auto [first, last] = deepest_shared_frames(start, stop);
  const Stack& submitter = *pair.process->timeline.work[work.first].stack;
  return first != nullptr && first->line <= last->line &&
         deepest_shared_frames(start, submitter).first == first;
}

void classify_events(Candidate& events) {
  const Run& run = events.event_runs.front();
  const StackFrame* const shared = deepest_shared_frames(*run.start_stack, *run.stop_stack).second;
  if (shared != nullptr && shared->role == Role::harness) events.harness = harness_of(*shared);
  // An autotuner times its own candidates, by itself or with a harness.
  const Location* const owner = shared != nullptr ? owner_from(*shared, *run.stop_stack) : nullptr;
  const bool is_a_packages = (owner != nullptr && owner->role == Role::package) ||
                             are_called_by_package(*run.start_stack, *run.stop_stack);
  if (is_a_packages && !events.has_failed_reads && run.start_stack != run.stop_stack)
    events.shape = Candidate::Shape::package_timer;
}

void add_harnesses(const Stack& stack, std::set<const Harness*>& harnesses) {
  for (const Location& frame : stack.frames()) {
    if (frame.role == Role::harness) harnesses.insert(harness_of(frame));
  }
}

}  // namespace gputrace
