#include "launcher/timers/intervals.h"

#include <algorithm>

namespace gputrace {

Intervals::Intervals(std::vector<Interval> pieces) : pieces_(std::move(pieces)) {
  if (!std::ranges::is_sorted(pieces_, {}, &Interval::begin))
    std::ranges::sort(pieces_, {}, &Interval::begin);
  std::size_t kept = 0;
  for (const Interval piece : pieces_) {
    if (kept > 0 && piece.begin <= pieces_[kept - 1].end) {
      pieces_[kept - 1].end = std::max(pieces_[kept - 1].end, piece.end);
    } else if (piece.end > piece.begin) {
      pieces_[kept++] = piece;
    }
  }
  pieces_.resize(kept);

  before_.reserve(kept);
  Nanos total = 0;
  for (const Interval piece : pieces_) {
    before_.push_back(total);
    total += piece.end - piece.begin;
  }
}

Nanos Intervals::within(Interval window) const {
  const std::span<const Interval> found = touching(window);
  if (found.empty()) return 0;
  const auto covered_until = [&](const Interval& piece, Nanos time) {
    return before_[static_cast<std::size_t>(&piece - pieces_.data())] +
           std::clamp(time, piece.begin, piece.end) - piece.begin;
  };
  return covered_until(found.back(), window.end) - covered_until(found.front(), window.begin);
}

Nanos Intervals::last_before(Nanos time) const {
  const std::span<const Interval> found = touching({0, time});
  return found.empty() ? 0 : std::min(found.back().end, time);
}

Intervals Intervals::without(const Intervals& other) const {
  std::vector<Interval> left;
  left.reserve(pieces_.size());
  auto hole = other.pieces_.begin();
  for (Interval piece : pieces_) {
    while (hole != other.pieces_.end() && hole->begin < piece.end) {
      if (hole->begin > piece.begin) left.push_back({piece.begin, hole->begin});
      piece.begin = std::max(piece.begin, hole->end);
      if (hole->end > piece.end) break;
      ++hole;
    }
    if (piece.end > piece.begin) left.push_back(piece);
  }
  return Intervals(std::move(left));
}

void Intervals::remove(const Intervals& other) {
  const auto overlaps = [](const Intervals& few, const Intervals& many) {
    return std::ranges::any_of(few.pieces_,
                               [&](Interval piece) { return !many.touching(piece).empty(); });
  };
  if (pieces_.size() < other.pieces_.size() ? overlaps(*this, other) : overlaps(other, *this))
    *this = without(other);
}

std::span<const Interval> Intervals::touching(Interval window) const {
  const auto first = std::ranges::upper_bound(pieces_, window.begin, {}, &Interval::end);
  return {first, std::ranges::lower_bound(first, pieces_.end(), window.end, {}, &Interval::begin)};
}

}  // namespace gputrace
