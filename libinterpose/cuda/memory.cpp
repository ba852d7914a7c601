#include "libinterpose/cuda/memory.h"

#include "libinterpose/cuda/driver.h"

namespace gputrace::interpose::cuda {
namespace {

enum class Memory : std::uint8_t { device, managed, pinned, pageable };

/// Zero stands for memory that has no address here: an array, or another device's.
Memory memory_at(Word address) {
  if (address == 0) return Memory::device;
  unsigned type = 0;
  unsigned managed = 0;
  const std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  const std::array<void*, 2> values{&type, &managed};
  driver::pointer_attributes(attributes.size(), attributes.data(), values.data(), address);
  if (managed != 0) return Memory::managed;
  if (type == 0) return Memory::pageable;
  return type == CU_MEMORYTYPE_HOST ? Memory::pinned : Memory::device;
}

struct Ends {
  Word target = 0;
  Word source = 0;
};

Word address_of(CUmemorytype type, const void* host, CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_ARRAY) return 0;
  return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<Word>(host) : device;
}

template <class Description>
Ends ends_in(const Description* copy) {
  if (copy == nullptr) return {};
  return {address_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice),
          address_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice)};
}

Ends ends_of(const Invocation& invocation) {
  const Entry& entry = invocation.entry;
  if (entry.meaning == Meaning::copy_2d) return ends_in(invocation.pointer<CUDA_MEMCPY2D>(0));
  if (entry.meaning == Meaning::copy_3d) return ends_in(invocation.pointer<CUDA_MEMCPY3D>(0));
  return {invocation.word_or_zero(entry.target), invocation.word_or_zero(entry.source)};
}

}  // namespace

std::uint16_t copy_waits(const Invocation& invocation) {
  const Ends ends = ends_of(invocation);
  const Memory target = memory_at(ends.target);
  if (target == Memory::pageable) return trace::flag::blocking;
  if (invocation.entry.stream != absent) {
    if (target != Memory::pinned) return 0;
    const Memory source = memory_at(ends.source);
    return source == Memory::pinned || source == Memory::pageable ? trace::flag::blocking : 0;
  }
  if (target != Memory::device) return trace::flag::blocking;
  const Memory source = memory_at(ends.source);
  if (source == Memory::device) return 0;
  return source == Memory::pageable ? trace::flag::drains_queue : trace::flag::blocking;
}

std::uint16_t memset_waits(const Invocation& invocation) {
  const Memory target = memory_at(invocation.word_or_zero(invocation.entry.target));
  return target == Memory::device ? 0 : trace::flag::blocking;
}

bool free_waits(Word address) {
  if (address == 0) return false;
  CUmemoryPool pool = nullptr;
  const CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
  void* const value = static_cast<void*>(&pool);
  driver::pointer_attributes(1, &attribute, &value, address);
  return pool == nullptr;
}

}  // namespace gputrace::interpose::cuda
