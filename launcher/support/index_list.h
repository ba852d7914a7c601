// A list of indices that takes almost no memory while they are evenly spaced, as a loop's are.
#pragma once

#include <algorithm>
#include <boost/stl_interfaces/iterator_interface.hpp>
#include <cstdint>
#include <ranges>
#include <vector>

namespace gputrace {

class IndexList {
 public:
  class Iterator
      : public boost::stl_interfaces::iterator_interface<Iterator, std::random_access_iterator_tag,
                                                         std::uint32_t, std::uint32_t> {
   public:
    Iterator() : Iterator(nullptr, 0) {}
    Iterator(const IndexList* list, std::ptrdiff_t position) : list_(list), position_(position) {}

    std::uint32_t operator*() const { return list_->at(static_cast<std::uint32_t>(position_)); }
    Iterator& operator+=(std::ptrdiff_t count) { return *this = {list_, position_ + count}; }
    std::ptrdiff_t operator-(const Iterator& other) const { return position_ - other.position_; }

   private:
    const IndexList* list_;
    std::ptrdiff_t position_;
  };
  /// It is valid until the list moves.
  using Part = std::ranges::subrange<Iterator>;

  /// The indices from `first` up to `last`, sorted by their keys, and stably.
  static IndexList sorted(std::uint32_t first, std::uint32_t last, auto key_of) {
    const auto indices = std::views::iota(first, last);
    IndexList list;
    if (std::ranges::is_sorted(indices, {}, key_of)) {
      for (const std::uint32_t index : indices) list.push_back(index);
      return list;
    }
    std::vector<std::pair<decltype(key_of(first)), std::uint32_t>> keyed;
    keyed.reserve(indices.size());
    for (const std::uint32_t index : indices) keyed.emplace_back(key_of(index), index);
    std::ranges::sort(keyed);
    for (const auto& [key, index] : keyed) list.push_back(index);
    return list;
  }

  void push_back(std::uint32_t index) {
    if (!strides_.empty() && strides_.back().position + 1 == size_) {
      strides_.back().step = index - strides_.back().first;
    } else if (strides_.empty() || strides_.back().at(size_) != index) {
      strides_.push_back({.position = size_, .first = index});
    }
    ++size_;
  }

  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size_}; }
  /// What its memory is proportional to.
  [[nodiscard]] std::size_t stride_count() const { return strides_.size(); }

 private:
  /// The indices from `position` on, until the next stride. A step backwards wraps around.
  struct Stride {
    std::uint32_t position = 0;
    std::uint32_t first = 0;
    std::uint32_t step = 0;

    [[nodiscard]] std::uint32_t at(std::uint32_t later) const {
      return first + (later - position) * step;
    }
  };

  [[nodiscard]] std::uint32_t at(std::uint32_t position) const {
    return std::ranges::upper_bound(strides_, position, {}, &Stride::position)[-1].at(position);
  }

  std::vector<Stride> strides_;
  std::uint32_t size_ = 0;
};

}  // namespace gputrace
