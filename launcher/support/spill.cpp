#include "launcher/support/spill.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

#include "launcher/support/scratch_folder.h"

namespace gputrace::spill {
namespace {

/// For the blocks in ordinary memory, and for the mapped pages of those in files.
constexpr std::size_t memory_budget = std::size_t{80} << 20U;
constexpr std::size_t mapped_budget = std::size_t{64} << 20U;
constexpr std::size_t smallest_page = 4096;

struct Block {
  void* memory = nullptr;
  std::size_t size = 0;
  bool is_in_file = false;
};

/// Nothing allocates or frees while it holds the mutex.
struct Blocks {
  std::mutex mutex;
  std::array<Block, 4096> all{};
  std::size_t count = 0;
  std::size_t in_memory = 0;
  bool is_watched = false;

  std::span<Block> used() { return std::span(all).first(count); }
};

constinit Blocks blocks;

std::size_t mapped_file_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages >> pages;
  return pages * static_cast<std::size_t>(getpagesize());
}

std::size_t bytes_read_from_disk() {
  constexpr std::size_t sector = 512;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_inblock) * sector;
}

/// Unmapping a file's pages loses nothing, so it can be done while the analysis runs.
void* watch(void* /*unused*/) {
  const std::size_t mapped_before = mapped_file_bytes();
  const std::size_t read_before = bytes_read_from_disk();
  while (true) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    const bool is_over = mapped_file_bytes() > mapped_before + mapped_budget;
    // Once the kernel has evicted pages, reading them back one at a time is the greater cost.
    const bool reads_ahead = is_over && bytes_read_from_disk() > read_before + mapped_budget;
    const std::scoped_lock lock(blocks.mutex);
    blocks.is_watched = std::ranges::any_of(blocks.used(), &Block::is_in_file);
    if (!blocks.is_watched) return nullptr;
    for (const Block& block : blocks.used()) {
      if (!is_over || !block.is_in_file) continue;
      madvise(block.memory, block.size, MADV_DONTNEED);
      if (reads_ahead) madvise(block.memory, block.size, MADV_NORMAL);
    }
  }
}

/// The thread takes none of the signals that the launcher waits for.
void start_watching() {
  // A helper that is forked must not find the mutex held.
  constexpr auto unlock = [] { blocks.mutex.unlock(); };
  [[maybe_unused]] static const int once =
      pthread_atfork([] { blocks.mutex.lock(); }, unlock, unlock);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_t thread{}; pthread_create(&thread, nullptr, watch, nullptr) == 0)
    pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/// The disk space is claimed first, since a full disk would otherwise end the process.
void* map_new_file(std::size_t size) try {
  const int file = open(ScratchFolder::parent().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (file < 0) return MAP_FAILED;
  rlimit largest{};
  struct statvfs disk{};
  const bool has_room = getrlimit(RLIMIT_FSIZE, &largest) == 0 && size <= largest.rlim_cur &&
                        fstatvfs(file, &disk) == 0 && size <= disk.f_bavail * disk.f_frsize / 2 &&
                        fallocate(file, 0, 0, static_cast<off_t>(size)) == 0;
  void* const memory =
      has_room ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  // Otherwise each scattered access maps megabytes.
  if (memory != MAP_FAILED) madvise(memory, size, MADV_RANDOM);
  return memory;
} catch (const std::exception&) {
  return MAP_FAILED;
}

}  // namespace

void* allocate(std::size_t size) noexcept {
  if (size < smallest_block) return nullptr;
  std::unique_lock lock(blocks.mutex);
  const bool is_in_file = size > memory_budget - std::min(memory_budget, blocks.in_memory);
  lock.unlock();
  void* const memory =
      is_in_file ? map_new_file(size)
                 : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  if (!is_in_file) madvise(memory, size, MADV_HUGEPAGE);
  lock.lock();
  if (blocks.count == blocks.all.size()) {
    munmap(memory, size);
    return nullptr;
  }
  blocks.all[blocks.count++] = {memory, size, is_in_file};
  if (!is_in_file) blocks.in_memory += size;
  if (is_in_file && !std::exchange(blocks.is_watched, true)) start_watching();
  return memory;
}

bool release(void* memory) noexcept {
  if (memory == nullptr || reinterpret_cast<std::uintptr_t>(memory) % smallest_page != 0)
    return false;
  const std::scoped_lock lock(blocks.mutex);
  const std::span<Block> used = blocks.used();
  const auto block = std::ranges::find(used, memory, &Block::memory);
  if (block == used.end()) return false;
  munmap(memory, block->size);
  if (!block->is_in_file) blocks.in_memory -= block->size;
  *block = used.back();
  --blocks.count;
  return true;
}

}  // namespace gputrace::spill
