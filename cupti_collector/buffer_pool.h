// The buffers that CUPTI fills. It asks for them inside the program's launch calls, where clearing
// a fresh one would add most of a millisecond to a timer, so they are cleared and touched ahead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace gputrace::collector {

class BufferPool {
 public:
  static constexpr std::size_t buffer_size = std::size_t{256} * 1024;

  BufferPool();
  /// A buffer of zeros, or null if memory has run out.
  std::uint8_t* lend();
  void take_back(std::uint8_t* buffer, std::size_t used);
  /// Marks the buffers that are lent now, and returns whether there are any. Those that CUPTI keeps
  /// through a flush hold records of unfinished work. It may take another to record the flush.
  bool mark_lent();
  bool any_marked();

 private:
  std::mutex mutex_;
  std::vector<std::uint8_t*> spare_;
  std::vector<std::uint8_t*> lent_;
  std::vector<std::uint8_t*> marked_;
};

}  // namespace gputrace::collector
