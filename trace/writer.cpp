#include "trace/writer.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <tuple>

#include "trace/build.h"
#include "trace/environment.h"
#include "trace/no_cancellation.h"
#include "trace/thread_id.h"

namespace gputrace::trace {
namespace {

enum class Content : std::uint8_t { kept, zeroed };

/// Maps a part of a file and closes it. The space is reserved first, because a store to a mapping
/// on a full disk raises SIGBUS.
void* map_and_close(int descriptor, std::size_t offset, std::size_t size, Content content) {
  if (descriptor < 0) return nullptr;
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  int error = offset + size > limit.rlim_cur ? EFBIG : EINTR;  // Passing it raises SIGXFSZ.
  while (error == EINTR) {
    error = posix_fallocate(descriptor, static_cast<off_t>(offset), static_cast<off_t>(size));
  }
  if (error == 0 && content == Content::zeroed) {
    // Only for speed: the kernel makes pages for one write in half the time that faults take.
    static std::array<std::byte, chunk_size> zeros;
    std::ignore = pwrite(descriptor, zeros.data(), size, static_cast<off_t>(offset));
  }
  void* memory = nullptr;
  if (error == 0) {
    memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                  static_cast<off_t>(offset));
    if (memory == MAP_FAILED) error = errno;
  }
  constexpr int populate_for_writing = 23;  // Older headers lack MADV_POPULATE_WRITE.
  if (error == 0) madvise(memory, size, populate_for_writing);
  close(descriptor);
  errno = error;
  return error == 0 ? memory : nullptr;
}

/// The system call keeps the read out of the trace.
Nanos read_clock() {
  timespec now{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// Only the first failure is recorded.
void stop_recording(FileHeader& header, std::int32_t error) {
  Nanos unset = 0;
  if (std::atomic_ref(header.stopped_at).compare_exchange_strong(unset, read_clock()))
    std::atomic_ref(header.write_error).store(error);
}

/// The system call keeps gputrace's files out of the list of those that the program writes.
int open_own(const char* path, int flags) {
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600));
}

FolderSize* map_folder_size(const char* directory, std::array<char, PATH_MAX>& path) {
  std::snprintf(path.data(), path.size(), "%s/%s", directory, environment::size_counter);
  return static_cast<FolderSize*>(
      map_and_close(open_own(path.data(), O_RDWR | O_CREAT), 0, sizeof(FolderSize), Content::kept));
}

/// A process keeps its id across exec, so its images are numbered.
const char* name_image(const char* directory, int image, std::array<char, PATH_MAX>& path) {
  std::snprintf(path.data(), path.size(), "%s/%d-%d%s", directory, getpid(), image, file_suffix);
  return path.data();
}

}  // namespace

bool File::create(const char* directory, std::uint64_t size_limit) {
  const NoCancellation guard;
  folder_size_ = map_folder_size(directory, path_);
  if (folder_size_ == nullptr) return false;
  size_limit_ = size_limit;

  int descriptor = -1;
  for (int image = 0; descriptor < 0; ++image) {
    descriptor =
        open(name_image(directory, image, path_), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0 && errno != EEXIST) return false;
  }
  header_ = static_cast<FileHeader*>(map_and_close(descriptor, 0, header_size, Content::kept));
  if (header_ == nullptr) return false;
  *header_ = {.magic = file_magic, .build = build_id, .pid = getpid()};
  std::atomic_ref(folder_size_->all) += header_size;
  return true;
}

void File::discard_spare(const char* directory, std::uint64_t size_limit) {
  constexpr std::uint64_t most_spare = std::uint64_t{64} << 20U;
  const NoCancellation guard;
  static std::array<char, PATH_MAX> path;
  FolderSize* sizes = nullptr;
  for (int image = 0;; ++image) {
    const int descriptor = open_own(name_image(directory, image, path), O_RDONLY);
    if (descriptor < 0) break;
    FileHeader header{};
    const bool is_spare =
        read(descriptor, &header, sizeof header) == sizeof header && header.has_gpu_records == 0;
    const auto size = static_cast<std::uint64_t>(lseek(descriptor, 0, SEEK_END));
    close(descriptor);
    if (is_spare && sizes == nullptr) sizes = map_folder_size(directory, path);
    if (!is_spare || sizes == nullptr) continue;
    const std::uint64_t spare = std::atomic_ref(sizes->spare) += size;
    const bool fits = spare <= std::min(size_limit / 8, most_spare);
    if (!fits && syscall(SYS_unlinkat, AT_FDCWD, name_image(directory, image, path), 0) == 0)
      std::atomic_ref(sizes->all) -= size;
  }
  if (sizes != nullptr) munmap(sizes, sizeof *sizes);
}

bool File::reserve_for_copy(const char* directory, std::uint64_t size_limit, std::uint64_t size) {
  const NoCancellation guard;
  std::array<char, PATH_MAX> path{};
  FolderSize* const sizes = map_folder_size(directory, path);
  if (sizes == nullptr) return false;
  const bool fits = (std::atomic_ref(sizes->copies) += size) <= size_limit / 4;
  if (fits) {
    std::atomic_ref(sizes->all) += size;
  } else {
    std::atomic_ref(sizes->copies) -= size;
  }
  munmap(sizes, sizeof *sizes);
  return fits;
}

std::byte* File::map_chunk() {
  if (std::atomic_ref(header_->write_error).load() != 0) return nullptr;
  const std::uint64_t size = std::atomic_ref(folder_size_->all) += chunk_size;
  if (size > size_limit_) {
    std::atomic_ref(folder_size_->all) -= chunk_size;
    stop_recording(*header_, over_size_limit);
    return nullptr;
  }
  const NoCancellation guard;
  const std::size_t offset = size_.fetch_add(chunk_size);
  void* const chunk =
      map_and_close(open(path_.data(), O_RDWR | O_CLOEXEC), offset, chunk_size, Content::zeroed);
  if (chunk == nullptr) stop_recording(*header_, errno);
  return static_cast<std::byte*>(chunk);
}

void Writer::attach(File& file, std::uint64_t lineage) {
  file_ = &file;
  thread_ = {.head = {Thread::type, sizeof(Thread)},
             .tid = this_thread_id(),
             .self = static_cast<std::uint32_t>(pthread_self()),
             .lineage = lineage};
  ++generation_;
  if (room_ > 0) {
    append(thread_);
  } else {
    take_chunk();
  }
}

Id Writer::text(std::string_view text) {
  const Id id = file_->new_id();
  append_with_text(Text{.id = id}, text);
  return id;
}

void Writer::notice(NoticeKind kind, std::int64_t value, std::string_view text) {
  append_with_text(Notice{.kind = kind, .value = value}, text);
}

bool Writer::take_chunk() {
  std::byte* const chunk = file_->map_chunk();
  if (chunk == nullptr) return false;
  if (chunk_ != nullptr) {
    if (!holds_lasting_) reinterpret_cast<Thread*>(chunk_)->spent_at = read_clock();
    munmap(chunk_, chunk_size);
  }
  holds_lasting_ = false;
  chunk_ = chunk;
  ++generation_;
  *reinterpret_cast<Thread*>(chunk) = thread_;
  next_ = chunk + padded(sizeof(Thread));
  room_ = chunk_size - padded(sizeof(Thread));
  return true;
}

}  // namespace gputrace::trace
