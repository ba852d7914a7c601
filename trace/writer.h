// Appends records to a file mapping, so that a crash loses none. Safe in signal handlers: nothing
// here locks or allocates.
#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <cstring>
#include <span>
#include <string_view>

#include "trace/records.h"

namespace gputrace::trace {

/// In bytes. All processes of the run share it.
struct FolderSize {
  std::uint64_t all;
  /// Of the files of ended processes that used no GPU.
  std::uint64_t spare;
  /// Of the copies that `verify` keeps of the files that the program changes.
  std::uint64_t copies;
};

/// The raw file of one process image. It holds no descriptor, because programs close those.
class File {
 public:
  /// Creates a new file in `directory`, whose files together may grow to `size_limit`. On failure
  /// errno holds the cause.
  bool create(const char* directory, std::uint64_t size_limit);
  /// Maps a new chunk. After the first failure it returns null, and the header holds the cause.
  std::byte* map_chunk();
  Id new_id() { return last_id_.fetch_add(1, std::memory_order_relaxed) + 1; }
  [[nodiscard]] int pid() const { return header_->pid; }
  void mark_exited() { header_->exited = 1; }
  void mark_gpu_records() { std::atomic_ref(header_->has_gpu_records).store(1); }

  /// Call it when a process ends. Its files that hold only clock reads are removed once such files
  /// have filled their share of `size_limit`, so that a script's many children leave room for GPU
  /// records.
  static void discard_spare(const char* directory, std::uint64_t size_limit);
  /// Returns whether the copies' share of `size_limit` has room for one more.
  static bool reserve_for_copy(const char* directory, std::uint64_t size_limit, std::uint64_t size);

 private:
  std::array<char, PATH_MAX> path_{};
  FileHeader* header_ = nullptr;
  FolderSize* folder_size_ = nullptr;
  std::uint64_t size_limit_ = 0;
  std::atomic<std::size_t> size_ = header_size;
  std::atomic<Id> last_id_ = 0;
};

/// Writes for one thread at a time.
class Writer {
 public:
  /// Directs later records to `file`, in the name of the calling thread.
  void attach(File& file, std::uint64_t lineage = 0);
  /// Changes when records that were appended earlier can no longer be reached.
  [[nodiscard]] std::uint32_t generation() const { return generation_; }
  [[nodiscard]] File& file() const { return *file_; }

  /// Returns the stored record, valid while generation() stays the same, or null if it was lost.
  template <class Record, class Item = char>
  Record* append(const Record& record, std::span<const Item> tail = {}) {
    const std::size_t size = sizeof record + tail.size_bytes();
    if constexpr (Record::type == Type::call || Record::type == Type::brief_call ||
                  Record::type == Type::notice) {
      if (!has_gpu_records_) [[unlikely]]
        file_->mark_gpu_records();
      has_gpu_records_ = true;
    }
    if (padded(size) > room_ && !take_chunk()) return nullptr;
    holds_lasting_ = holds_lasting_ || is_lasting(record);
    std::byte* const place = next_;
    next_ += padded(size);
    room_ -= padded(size);
    // Otherwise the next atomic operation waits while a record's cache line is fetched.
    __builtin_prefetch(next_ + 64, 1);
    std::memcpy(place + sizeof(Head), reinterpret_cast<const std::byte*>(&record) + sizeof(Head),
                sizeof record - sizeof(Head));
    if (!tail.empty()) std::memcpy(place + sizeof record, tail.data(), tail.size_bytes());
    auto* const stored = reinterpret_cast<Record*>(place);
    std::atomic_ref(stored->head)
        .store({Record::type, static_cast<std::uint16_t>(size)}, std::memory_order_release);
    return stored;
  }

  template <class Record>
  void append_with_text(const Record& record, std::string_view text) {
    append(record, std::span<const char>(text.substr(0, longest_text)));
  }
  Id text(std::string_view text);
  void notice(NoticeKind kind, std::int64_t value = 0, std::string_view text = {});

 private:
  static constexpr std::size_t longest_text = chunk_size / 2;

  bool take_chunk();

  File* file_ = nullptr;
  std::byte* chunk_ = nullptr;
  std::byte* next_ = nullptr;
  std::size_t room_ = 0;
  Thread thread_{};
  std::uint32_t generation_ = 0;
  bool holds_lasting_ = false;
  bool has_gpu_records_ = false;
};

}  // namespace gputrace::trace
