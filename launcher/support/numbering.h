// Keeps one copy of each value, so that a long list can hold four bytes in its place.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <utility>

namespace gputrace {

/// A value's `identity()` is a tuple of all that tells it from others. Its copy never moves.
template <class Value>
class Numbering {
 public:
  std::uint32_t number_of(const Value& value) {
    const auto [known, is_new] = numbers_.try_emplace(value.identity(), values_.size());
    if (is_new) values_.push_back(value);
    return known->second;
  }

  const Value& operator[](std::uint32_t number) const { return values_[number]; }

 private:
  using Identity = decltype(std::declval<Value>().identity());

  std::unordered_map<Identity, std::uint32_t, boost::hash<Identity>> numbers_;
  std::deque<Value> values_;
};

}  // namespace gputrace
