// A cache from 64-bit hashes to small values that takes its memory from mmap, since hooks may run
// inside malloc or a signal handler.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace gputrace::interpose {

inline constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15U;

/// Extends a hash by one value. The result is never zero.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  const std::uint64_t product = (hash ^ value) * odd_multiplier;
  return (product ^ (product >> 29U)) | 1U;
}

/// For a long row of values, which the CPU can then mix side by side. The result may be zero.
constexpr std::uint64_t append_mixed(std::uint64_t hash, std::uint64_t value) {
  return hash * odd_multiplier + mix(0, value);
}

template <class Value>
class KeyTable {
 public:
  [[nodiscard]] Value* find(std::uint64_t key) const {
    if (entries_ == nullptr) return nullptr;
    Entry& entry = place_of(key);
    return entry.key == key ? &entry.value : nullptr;
  }

  /// Tries the place in `hint` first, and updates it. A right hint makes the loads that follow
  /// independent of the key, so a chain of look-ups overlaps.
  [[nodiscard]] Value* find(std::uint64_t key, std::uint32_t& hint) const {
    if (entries_ == nullptr) return nullptr;
    if (Entry& hinted = entries_[hint]; hinted.key == key) [[likely]]
      return &hinted.value;
    Entry& entry = place_of(key);
    hint = static_cast<std::uint32_t>(&entry - entries_);
    return entry.key == key ? &entry.value : nullptr;
  }

  void prefetch(std::uint64_t key) const {
    if (entries_ != nullptr) __builtin_prefetch(&entries_[first_place(key)]);
  }

  /// May forget every earlier entry.
  void insert(std::uint64_t key, Value value) {
    if (used_ >= capacity_ / 2 && !grow()) return;
    Entry& entry = place_of(key);
    if (entry.key == 0) ++used_;
    entry = {key, value};
  }

 private:
  struct Entry {
    std::uint64_t key;
    Value value;
  };
  static constexpr std::size_t smallest = 1024;
  static constexpr std::size_t largest = std::size_t{1} << 20U;

  [[nodiscard]] std::size_t first_place(std::uint64_t key) const {
    return (key >> 32U) & (capacity_ - 1);
  }

  [[nodiscard]] Entry& place_of(std::uint64_t key) const {
    std::size_t index = first_place(key);
    while (entries_[index].key != key && entries_[index].key != 0) {
      index = (index + 1) & (capacity_ - 1);
    }
    return entries_[index];
  }

  bool grow() {
    const bool keeps_entries = capacity_ < largest;
    const std::size_t capacity = capacity_ == 0 ? smallest : capacity_ * (keeps_entries ? 4 : 1);
    void* const memory = mmap(nullptr, capacity * sizeof(Entry), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return false;
    const KeyTable old = *this;
    entries_ = static_cast<Entry*>(memory);
    capacity_ = capacity;
    if (!keeps_entries) used_ = 0;
    for (std::size_t i = 0; keeps_entries && i < old.capacity_; ++i) {
      if (old.entries_[i].key != 0) place_of(old.entries_[i].key) = old.entries_[i];
    }
    if (old.entries_ != nullptr) munmap(old.entries_, old.capacity_ * sizeof(Entry));
    return true;
  }

  Entry* entries_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
};

/// A KeyTable for keys that come in the same order again and again, as a loop's launches do. A long
/// loop pushes its entries out of the CPU's cache, so each look-up fetches the one that came next
/// last time.
template <class Value>
class LoopTable {
 public:
  [[nodiscard]] Value* find(std::uint64_t key) {
    Linked* const found = table_.find(key);
    if (found == nullptr) return nullptr;
    if (key != last_) {
      if (Linked* const last = table_.find(last_)) last->next = key;
      table_.prefetch(found->next);
      last_ = key;
    }
    return &found->value;
  }

  void insert(std::uint64_t key, Value value) { table_.insert(key, {value, key}); }

 private:
  struct Linked {
    Value value;
    std::uint64_t next;
  };

  KeyTable<Linked> table_;
  std::uint64_t last_ = mix(0, 0);
};

}  // namespace gputrace::interpose
