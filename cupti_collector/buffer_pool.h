// The buffers that CUPTI fills. It asks for them inside the program's launch calls, where clearing
// a fresh one would add most of a millisecond to a timer, so they are cleared and touched ahead.
#pragma once

#include <atomic>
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
  /// After a flush, CUPTI holds only buffers with records of unfinished work.
  [[nodiscard]] bool any_lent() const { return lent_ > 0; }

 private:
  std::mutex mutex_;
  std::vector<std::uint8_t*> spare_;
  std::atomic<int> lent_ = 0;
};

}  // namespace gputrace::collector
