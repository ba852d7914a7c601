#include "libinterpose/verify/originals.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string_view>
#include <utility>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/process.h"
#include "libinterpose/recorder.h"
#include "trace/environment.h"
#include "trace/plan.h"

namespace gputrace::interpose::verify {
namespace {

using trace::Original;

/// Each note takes this much of the disk.
constexpr std::uint64_t note_size = 4096;

struct Note {
  Original original;
  std::array<char, 2048> paths;
};

/// Adds an absolute path and its zero byte. Returns whether they fit.
bool add_path(Note& note, std::size_t& size, PathAt name) {
  if (*name.path != '/') {
    std::array<char, 32> link{"/proc/self/cwd"};
    if (name.folder != AT_FDCWD)
      std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", name.folder);
    const ssize_t length = readlink(link.data(), &note.paths[size], note.paths.size() - size - 1);
    if (length <= 0) return false;
    size += static_cast<std::size_t>(length);
    note.paths[size++] = '/';
  }
  const std::size_t length = std::strlen(name.path) + 1;
  if (size + length >= note.paths.size()) return false;
  std::memcpy(&note.paths[size], name.path, length);
  size += length;
  return true;
}

bool copy_contents(PathAt name, std::int64_t size, const char* copy_name) {
  if (size > Original::largest || !reserve_for_copy(static_cast<std::uint64_t>(size))) return false;
  const auto file =
      static_cast<int>(syscall(SYS_openat, name.folder, name.path, O_RDONLY | O_CLOEXEC));
  const int copy = open_in_trace_folder(copy_name, O_WRONLY | O_CREAT);
  ssize_t copied = 1;
  for (; size > 0 && copied > 0; size -= copied)
    copied = sendfile(copy, file, nullptr, static_cast<std::size_t>(size));
  syscall(SYS_close, file);
  syscall(SYS_close, copy);
  return size == 0 && copy >= 0;
}

// The system calls are made directly, since libc's wrappers are cancellation points.
void keep(PathAt name, Change change, PathAt new_name) {
  struct stat status{};
  const bool follows_link = change == Change::write;
  const bool exists =
      fstatat(name.folder, name.path, &status, follows_link ? 0 : AT_SYMLINK_NOFOLLOW) == 0;
  const bool changes_nothing =
      exists ? change == Change::create || (follows_link && !S_ISREG(status.st_mode))
             : errno != ENOENT || change == Change::remove;
  // Writing past the limit on a file's size raises SIGXFSZ.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (changes_nothing || limit.rlim_cur < sizeof(Note)) return;
  Note note{{.noted_at = now(),
             .modified_ns = to_nanoseconds(status.st_mtim),
             .mode = status.st_mode,
             .is_leaving = change == Change::remove && !S_ISDIR(status.st_mode),
             .follows_link = follows_link}};
  std::size_t size = 0;
  if (!add_path(note, size, name)) return;

  std::array<char, 64> own_name{};
  const int length =
      std::snprintf(own_name.data(), own_name.size(), "%s/%zx", environment::originals_folder,
                    std::hash<std::string_view>()({note.paths.data(), size}));
  if (const int known = open_in_trace_folder(own_name.data(), O_PATH); known >= 0) {
    syscall(SYS_close, known);
    return;
  }
  const int file = reserve_for_copy(note_size)
                       ? open_in_trace_folder(own_name.data(), O_WRONLY | O_CREAT | O_EXCL)
                       : -1;
  if (file < 0) return;
  std::memcpy(&own_name[static_cast<std::size_t>(length)], Original::copy_suffix,
              std::strlen(Original::copy_suffix));
  Original::State& state = note.original.state;
  if (!exists) {
    state = Original::State::absent;
  } else if (S_ISREG(status.st_mode) && std::cmp_less_equal(status.st_size, limit.rlim_cur) &&
             copy_contents(name, status.st_size, own_name.data())) {
    state = Original::State::kept;
  } else if (new_name.path != nullptr && add_path(note, size, new_name)) {
    state = Original::State::moved;
  } else if (S_ISDIR(status.st_mode)) {
    state = Original::State::folder;
  }
  syscall(SYS_write, file, &note, sizeof note.original + size);
  syscall(SYS_close, file);
}

[[gnu::constructor(102)]] void start_keeping() {
  const char* const wish = std::getenv(environment::result_files);
  keeps_originals = has_trace_folder() && wish != nullptr &&
                    std::string_view(wish) == environment::keep_originals;
}

}  // namespace

void keep_original(PathAt name, Change change, PathAt new_name) {
  if (name.path == nullptr || Recorder::is_inside()) return;
  const int program_errno = errno;
  keep(name, change, new_name);
  errno = program_errno;
}

}  // namespace gputrace::interpose::verify
