// These hooks run in signal handlers, inside allocators and in the child of a vfork, so they take
// no lock and allocate nothing.
#include "libinterpose/written_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "libinterpose/export.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/process.h"
#include "libinterpose/recorder.h"
#include "libinterpose/verify/originals.h"
#include "trace/environment.h"

namespace gputrace::interpose {
namespace {

using trace::WrittenFile;

std::atomic<bool> is_resolved = false;
std::atomic<bool> is_listing = false;
std::atomic<std::uint32_t> listed = 0;

/// Not inlined, so that opening a file only for reading does not use this much stack.
[[gnu::noinline]] void list(int descriptor, bool is_renamed) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return;
  struct {
    WrittenFile file;
    std::array<char, 1024> path;
  } entry{{status.st_dev, status.st_ino, is_renamed ? WrittenFile::renamed : status.st_size}};
  std::array<char, 32> link{"/proc/self/fd/"};
  std::to_chars(link.data() + std::strlen(link.data()), &link.back(), descriptor);
  const ssize_t length = readlink(link.data(), entry.path.data(), entry.path.size());
  if (length <= 0) return;
  entry.file.path_length = static_cast<std::uint64_t>(length);
  if (++listed > WrittenFile::most_for_each_process) entry.file.offset = WrittenFile::too_many;
  append_to(environment::written_files,
            {reinterpret_cast<const char*>(&entry), sizeof entry.file + entry.file.path_length});
}

bool should_list() {
  return (is_listing || folder_of_part() != nullptr) &&
         listed <= WrittenFile::most_for_each_process && !Recorder::is_inside();
}

int opened(int descriptor, int flags) {
  if (descriptor < 0 || (flags & O_ACCMODE) == O_RDONLY || !should_list()) return descriptor;
  const int program_errno = errno;
  list(descriptor, false);
  errno = program_errno;
  return descriptor;
}

int flags_of(const char* mode) {
  return *mode != 'r' || std::strchr(mode, '+') != nullptr ? O_WRONLY : O_RDONLY;
}

std::FILE* opened(std::FILE* file, const char* mode) {
  if (file != nullptr && flags_of(mode) != O_RDONLY) opened(fileno(file), O_WRONLY);
  return file;
}

using verify::Change;

/// These return the path that they are given.
const char* noted(int folder, const char* path, Change change, verify::PathAt new_name = {}) {
  if (verify::keeps_originals) verify::keep_original({folder, path}, change, new_name);
  return path;
}

const char* changing(int folder, const char* path, int flags = O_WRONLY) {
  return (flags & O_ACCMODE) != O_RDONLY ? noted(folder, path, Change::write) : path;
}

const char* moving(int source, const char* from, int folder, const char* to) {
  noted(folder, to, Change::replace);
  return noted(source, from, Change::remove, {folder, to});
}

/// Programs often write a temporary file, and then rename it to the result's name.
int renamed(int result, int folder, const char* path) {
  if (result != 0 || !should_list()) return result;
  const int program_errno = errno;
  if (const long file = syscall(SYS_openat, folder, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
      file >= 0) {
    list(static_cast<int>(file), true);
    syscall(SYS_close, file);
  }
  errno = program_errno;
  return result;
}

/// Before the constructors have run, looking up the real function could enter an allocator twice.
int open_early(int folder, const char* path, int flags, mode_t mode) {
  return static_cast<int>(syscall(SYS_openat, folder, path, flags, mode));
}

[[gnu::constructor(102)]] void start_listing() {
  is_resolved = true;
  is_listing = has_trace_folder() && std::getenv(environment::result_files) != nullptr;
}

}  // namespace

void start_listing_afresh() { listed = 0; }

// `result` calls `real`. The optional mode is forwarded as an ordinary argument, which is how the
// calling convention passes it.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUTRACE_FILE_HOOK(Result, name, parameters, result)                 \
  namespace {                                                                \
  constinit Real<Result parameters> real_##name(#name);                      \
  [[gnu::constructor(101)]] void find_##name() { real_##name.get(); }        \
  }                                                                          \
  GPUTRACE_HOOK Result hook_##name parameters asm(#name);                    \
  Result hook_##name parameters {                                            \
    const auto real = [](auto... all) { return real_##name.get()(all...); }; \
    return result;                                                           \
  }
#define GPUTRACE_FILE_HOOKS(Result, name, ...)  \
  GPUTRACE_FILE_HOOK(Result, name, __VA_ARGS__) \
  GPUTRACE_FILE_HOOK(Result, name##64, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

GPUTRACE_FILE_HOOKS(int, open, (const char* path, int flags, mode_t mode),
                    is_resolved ? opened(real(changing(AT_FDCWD, path, flags), flags, mode), flags)
                                : open_early(AT_FDCWD, path, flags, mode))
GPUTRACE_FILE_HOOKS(int, openat, (int folder, const char* path, int flags, mode_t mode),
                    is_resolved
                        ? opened(real(folder, changing(folder, path, flags), flags, mode), flags)
                        : open_early(folder, path, flags, mode))
GPUTRACE_FILE_HOOKS(int, creat, (const char* path, mode_t mode),
                    opened(real(changing(AT_FDCWD, path), mode), O_WRONLY))
GPUTRACE_FILE_HOOKS(std::FILE*, fopen, (const char* path, const char* mode),
                    opened(real(changing(AT_FDCWD, path, flags_of(mode)), mode), mode))
GPUTRACE_FILE_HOOKS(std::FILE*, freopen, (const char* path, const char* mode, std::FILE* file),
                    opened(real(changing(AT_FDCWD, path, flags_of(mode)), mode, file), mode))
GPUTRACE_FILE_HOOK(int, rename, (const char* from, const char* to),
                   renamed(real(moving(AT_FDCWD, from, AT_FDCWD, to), to), AT_FDCWD, to))
GPUTRACE_FILE_HOOK(int, renameat, (int source, const char* from, int folder, const char* to),
                   renamed(real(source, moving(source, from, folder, to), folder, to), folder, to))
GPUTRACE_FILE_HOOK(int, renameat2,
                   (int source, const char* from, int folder, const char* to, unsigned flags),
                   renamed(real(source, moving(source, from, folder, to), folder, to, flags),
                           folder, to))
GPUTRACE_FILE_HOOK(int, mkdir, (const char* path, mode_t mode),
                   real(noted(AT_FDCWD, path, Change::create), mode))
GPUTRACE_FILE_HOOK(int, mkdirat, (int folder, const char* path, mode_t mode),
                   real(folder, noted(folder, path, Change::create), mode))
GPUTRACE_FILE_HOOK(int, symlink, (const char* target, const char* path),
                   real(target, noted(AT_FDCWD, path, Change::create)))
GPUTRACE_FILE_HOOK(int, symlinkat, (const char* target, int folder, const char* path),
                   real(target, folder, noted(folder, path, Change::create)))
GPUTRACE_FILE_HOOK(int, link, (const char* from, const char* to),
                   real(from, noted(AT_FDCWD, to, Change::create)))
GPUTRACE_FILE_HOOK(int, linkat,
                   (int source, const char* from, int folder, const char* to, int flags),
                   real(source, from, folder, noted(folder, to, Change::create), flags))
GPUTRACE_FILE_HOOK(int, remove, (const char* path), real(noted(AT_FDCWD, path, Change::remove)))
GPUTRACE_FILE_HOOK(int, rmdir, (const char* path), real(noted(AT_FDCWD, path, Change::remove)))
GPUTRACE_FILE_HOOK(int, unlink, (const char* path), real(noted(AT_FDCWD, path, Change::remove)))
GPUTRACE_FILE_HOOK(int, unlinkat, (int folder, const char* path, int flags),
                   real(folder, noted(folder, path, Change::remove), flags))

}  // namespace gputrace::interpose
