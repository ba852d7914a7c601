#include "cupti_collector/buffer_pool.h"

#include <sys/mman.h>

#include <cstring>

namespace gputrace::collector {
namespace {

constexpr int prepared_buffers = 4;

std::uint8_t* new_buffer() {
  void* const memory = mmap(nullptr, BufferPool::buffer_size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<std::uint8_t*>(memory);
}

}  // namespace

BufferPool::BufferPool() {
  for (int i = 0; i < prepared_buffers; ++i) {
    if (std::uint8_t* const buffer = new_buffer()) spare_.push_back(buffer);
  }
}

std::uint8_t* BufferPool::lend() {
  std::uint8_t* buffer = nullptr;
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
    buffer = spare_.back();
    spare_.pop_back();
  }
  if (buffer == nullptr) buffer = new_buffer();
  const std::scoped_lock lock(mutex_);
  if (buffer != nullptr) lent_.push_back(buffer);
  return buffer;
}

void BufferPool::take_back(std::uint8_t* buffer, std::size_t used) {
  std::memset(buffer, 0, used);
  const std::scoped_lock lock(mutex_);
  spare_.push_back(buffer);
  std::erase(lent_, buffer);
  std::erase(marked_, buffer);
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
