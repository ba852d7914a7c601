#include "libinterpose/verify/originals.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string_view>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/process.h"
#include "libinterpose/recorder.h"
#include "trace/environment.h"
#include "trace/plan.h"

namespace gputrace::interpose::verify {
namespace {

using trace::Original;

/// What is left of this process's share of the trace folder. Each file counts as a page at least.
std::atomic<std::int64_t> room = 4 * Original::largest;

struct Note {
  Original original;
  std::array<char, 1024> path;
};

/// Returns whether the whole path fits.
bool set_path(Note& note, int folder, const char* path) {
  ssize_t length = 0;
  if (*path != '/') {
    std::array<char, 32> link{"/proc/self/cwd"};
    if (folder != AT_FDCWD) std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", folder);
    length = readlink(link.data(), note.path.data(), note.path.size() - 1);
    if (length <= 0) return false;
    note.path[static_cast<std::size_t>(length++)] = '/';
  }
  const auto start = static_cast<std::size_t>(length);
  const std::size_t total = start + std::strlen(path);
  if (total > note.path.size()) return false;
  std::memcpy(note.path.data() + start, path, total - start);
  note.original.path_length = static_cast<std::uint32_t>(total);
  return true;
}

bool copy_contents(int folder, const char* path, std::int64_t size, int copy) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (size > Original::largest || static_cast<rlim_t>(size) + sizeof(Note) > limit.rlim_cur ||
      room < size)
    return false;
  room -= size;
  const auto file = static_cast<int>(syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC));
  if (file < 0) return false;
  ssize_t copied = 1;
  for (; size > 0 && copied > 0; size -= copied)
    copied = sendfile(copy, file, nullptr, static_cast<std::size_t>(size));
  syscall(SYS_close, file);
  return size == 0;
}

// The system calls are made directly, since libc's wrappers are cancellation points.
void keep(int folder, const char* path, bool is_leaving) {
  struct stat status{};
  const bool exists = fstatat(folder, path, &status, is_leaving ? AT_SYMLINK_NOFOLLOW : 0) == 0;
  if (exists ? !S_ISREG(status.st_mode) : errno != ENOENT) return;
  Note note{{.noted_at = now(),
             .modified_ns = to_nanoseconds(status.st_mtim),
             .mode = status.st_mode,
             .is_leaving = is_leaving}};
  if (!set_path(note, folder, path)) return;

  std::array<char, 64> name{};
  std::snprintf(name.data(), name.size(), "%s/%zx", environment::originals_folder,
                std::hash<std::string_view>()({note.path.data(), note.original.path_length}));
  const int copy = open_in_trace_folder(name.data(), O_WRONLY | O_CREAT | O_EXCL);
  if (copy < 0) return;
  room -= 4096;
  // The state is written last, so that a copy which was cut short is not used.
  const std::size_t size = sizeof note.original + note.original.path_length;
  if (syscall(SYS_write, copy, &note, size) == static_cast<long>(size) &&
      (!exists || copy_contents(folder, path, status.st_size, copy))) {
    note.original.state = exists ? Original::State::kept : Original::State::absent;
    syscall(SYS_pwrite64, copy, &note, sizeof note.original, 0);
  }
  syscall(SYS_close, copy);
}

[[gnu::constructor(102)]] void start_keeping() {
  const char* const wish = std::getenv(environment::result_files);
  keeps_originals = has_trace_folder() && wish != nullptr &&
                    std::string_view(wish) == environment::keep_originals;
}

}  // namespace

void keep_original(int folder, const char* path, bool is_leaving) {
  if (path == nullptr || room <= 0 || Recorder::is_inside()) return;
  const int program_errno = errno;
  keep(folder, path, is_leaving);
  errno = program_errno;
}

}  // namespace gputrace::interpose::verify
