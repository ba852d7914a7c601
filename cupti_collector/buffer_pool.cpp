#include "cupti_collector/buffer_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace gputrace::collector {
namespace {

// Large buffers are faster, since each change of buffer slows the launches around it, but every
// thread may hold one. So buffers start small, and a program that fills them gets a few large ones.
constexpr std::size_t small_size = std::size_t{256} << 10U;
constexpr std::size_t large_size = std::size_t{4} << 20U;
constexpr int prepared_buffers = 4;
constexpr int most_large_buffers = 4;

BufferPool::Buffer new_buffer(std::size_t size) {
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) return {};
  return {static_cast<std::uint8_t*>(memory), size};
}

}  // namespace

BufferPool::BufferPool() {
  for (int i = 0; i < prepared_buffers; ++i) add_spare(new_buffer(small_size));
}

void BufferPool::add_spare(Buffer buffer) {
  if (buffer.empty()) return;
  const std::scoped_lock lock(mutex_);
  spare_.insert(std::ranges::upper_bound(spare_, buffer.size(), {}, &Buffer::size), buffer);
}

BufferPool::Buffer BufferPool::lend() {
  Buffer buffer;
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
    buffer = spare_.back();
    spare_.pop_back();
  }
  if (buffer.empty()) buffer = new_buffer(small_size);
  const std::scoped_lock lock(mutex_);
  if (!buffer.empty()) lent_.push_back(buffer.data());
  return buffer;
}

void BufferPool::take_back(Buffer buffer, std::size_t used) {
  std::memset(buffer.data(), 0, used);
  {
    const std::scoped_lock lock(mutex_);
    std::erase(lent_, buffer.data());
    std::erase(marked_, buffer.data());
  }
  add_spare(buffer);
  if (buffer.size() == small_size && used > small_size / 2 && large_buffers_ < most_large_buffers) {
    ++large_buffers_;
    add_spare(new_buffer(large_size));
  }
}

bool BufferPool::mark_lent() {
  const std::scoped_lock lock(mutex_);
  marked_ = lent_;
  return !marked_.empty();
}

bool BufferPool::any_marked() {
  const std::scoped_lock lock(mutex_);
  return !marked_.empty();
}

}  // namespace gputrace::collector
