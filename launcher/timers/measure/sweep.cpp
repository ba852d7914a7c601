#include "launcher/timers/measure/sweep.h"

#include <algorithm>

namespace gputrace {

void Sweep::add(Source source) { next_.push_back(sources_.emplace_back(std::move(source))()); }

const Sweep::Totals& Sweep::totals_before(Nanos time) {
  while (true) {
    const auto first = std::ranges::min_element(next_, {}, &Span::begin);
    if (first->begin >= time) break;
    advance_to(first->begin);
    Nanos& end = ends_[index_of(first->part)];
    end = std::max(end, first->end);
    *first = sources_[static_cast<std::size_t>(first - next_.begin())]();
  }
  advance_to(time);
  return totals_;
}

void Sweep::advance_to(Nanos time) {
  for (std::size_t part = 0; part < ends_.size() && now_ < time; ++part) {
    Nanos end = std::min(ends_[part], time);
    if (part == index_of(Part::migration)) end = std::min(end, ends_[index_of(Part::kernels)]);
    if (end <= now_) continue;
    totals_[part] += end - now_;
    now_ = end;
  }
  now_ = time;
}

}  // namespace gputrace
