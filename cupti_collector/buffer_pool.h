// The buffers that CUPTI fills. It asks for them inside the program's launch calls, where clearing
// a fresh one would add most of a millisecond to a timer, so they are cleared and touched ahead.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace gputrace::collector {

class BufferPool {
 public:
  using Buffer = std::span<std::uint8_t>;

  BufferPool();
  /// A buffer of zeros, which is empty if memory has run out.
  Buffer lend();
  void take_back(Buffer buffer, std::size_t used);
  /// Marks the buffers that are lent now, and returns whether there are any. Those that CUPTI keeps
  /// through a flush hold records of unfinished work. It may take another to record the flush.
  bool mark_lent();
  bool any_marked();

 private:
  void add_spare(Buffer buffer);

  std::mutex mutex_;
  std::atomic<int> large_buffers_ = 0;
  /// The largest last.
  std::vector<Buffer> spare_;
  std::vector<std::uint8_t*> lent_;
  std::vector<std::uint8_t*> marked_;
};

}  // namespace gputrace::collector
