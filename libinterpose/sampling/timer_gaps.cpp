#include "libinterpose/sampling/timer_gaps.h"

#include <algorithm>
#include <span>

namespace gputrace::interpose::sampling {

std::size_t TimerGaps::index_of(trace::Id place) const {
  const auto known = std::span(places_).first(count_);
  return static_cast<std::size_t>(std::ranges::find(known, place, &Place::id) - known.begin());
}

void TimerGaps::note_read(trace::Id place, trace::Nanos time) {
  ++reads_;
  Place* entry = places_.data() + index_of(place);
  if (entry == places_.data() + count_) {
    if (count_ == places_.size()) {
      entry = &*std::ranges::min_element(places_, {}, &Place::last);
    } else {
      ++count_;
    }
    *entry = {.id = place, .first = reads_};
  }
  entry->before_last = entry->last;
  entry->last = reads_;
  entry->reads_until_work = 0;
  entry->read_at = last_read_ = {time, work_};
  last_place_ = place;
}

void TimerGaps::note_work(trace::Nanos time) {
  ++work_;
  if (reads_ == reads_before_work_) return;
  for (Place& place : std::span(places_).first(count_)) {
    if (place.last > reads_before_work_) place.reads_until_work = reads_ - place.last + 1;
  }
  reads_before_work_ = reads_;
  // Repeats of a read are not noted until there is work between them.
  last_read_.time = time;
}

bool TimerGaps::would_open_pass(trace::Id place, trace::Nanos now, Length length) const {
  if (!knows(place)) return false;
  const Place& opener = places_[index_of(place)];
  // As many timers must have stopped since the last work as will start before the next.
  if (opener.reads_until_work == 0 || opener.reads_until_work != reads_ - reads_before_work_)
    return false;
  return std::ranges::all_of(std::span(places_).first(count_), [&](const Place& other) {
    return other.id == place || is_long(other.read_at, now, length) ||
           (other.first > opener.first && other.last > opener.last &&
            other.before_last > opener.before_last);
  });
}

}  // namespace gputrace::interpose::sampling
