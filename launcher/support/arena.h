// Memory for many small objects that are all freed together. Its blocks grow, so the objects spill
// into files as a large array does (see spill.h).
#pragma once

#include <memory_resource>

namespace gputrace {

class Arena : public std::pmr::monotonic_buffer_resource {
 public:
  Arena() : monotonic_buffer_resource(&blocks) {}

 private:
  /// The default resource would call the aligned `operator new`, which does not spill.
  class Blocks : public std::pmr::memory_resource {
    void* do_allocate(std::size_t size, std::size_t /*alignment*/) override {
      return ::operator new(size);
    }
    void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override {
      ::operator delete(block);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
      return this == &other;
    }
  };

  static inline Blocks blocks;
};

}  // namespace gputrace
