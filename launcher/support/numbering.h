// Keeps one copy of each value, so that a long list can hold four bytes in its place.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <deque>
#include <vector>

namespace gputrace {

/// A value's `identity()` is a tuple of all that tells it from others. Its copy never moves.
template <class Value>
class Numbering {
 public:
  std::uint32_t number_of(const Value& value) {
    if (2 * values_.size() >= slots_.size()) grow();
    std::uint32_t& number = slot_of(value);
    if (number == vacant) {
      number = static_cast<std::uint32_t>(values_.size());
      values_.push_back(value);
    }
    return number;
  }

  const Value& operator[](std::uint32_t number) const { return values_[number]; }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;

  std::uint32_t& slot_of(const Value& value) {
    const auto identity = value.identity();
    // Older releases of Boost leave the hashes of small numbers close together.
    const std::uint64_t hash = (boost::hash_value(identity) * 0x9e3779b97f4a7c15U) >> 32U;
    for (std::size_t i = hash;; ++i) {
      std::uint32_t& slot = slots_[i & (slots_.size() - 1)];
      if (slot == vacant || values_[slot].identity() == identity) return slot;
    }
  }

  void grow() {
    slots_.assign(slots_.empty() ? 64 : 2 * slots_.size(), vacant);
    for (std::uint32_t number = 0; const Value& value : values_) slot_of(value) = number++;
  }

  /// An open-addressed table of numbers, since a map's node is larger than most values.
  std::vector<std::uint32_t> slots_;
  std::deque<Value> values_;
};

}  // namespace gputrace
