#include "libinterpose/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "libinterpose/cuda/sampler.h"
#include "libinterpose/opencl/sampler.h"
#include "libinterpose/recorder.h"
#include "libinterpose/stack/python.h"
#include "libinterpose/threads.h"
#include "libinterpose/values/value_log.h"
#include "libinterpose/window.h"
#include "trace/environment.h"
#include "trace/loss.h"
#include "trace/no_cancellation.h"
#include "trace/rank.h"

namespace gputrace::interpose {
namespace {

using Path = std::array<char, PATH_MAX>;
using Line = std::array<char, std::size_t{3} * PATH_MAX>;
enum class FileState : std::uint8_t { absent, opening, open, failed };

Path directory;
/// Is empty unless a part is open.
Path part_folder;
Path library_path;
trace::File file;
std::atomic<FileState> file_state = FileState::absent;
std::atomic<int> file_error = 0;
/// The process that made its own trace folder, and so says where it is.
pid_t folder_owner = 0;
std::uint64_t size_limit = environment::default_size_limit;
bool checks_order_only = false;
bool wants_every_kernel = false;

void resolve(const char* path, Path& absolute) {
  if (realpath(path, absolute.data()) == nullptr) {
    std::snprintf(absolute.data(), absolute.size(), "%s", path);
  }
}

void start_afresh_in_child() {
  if (part_folder[0] != '\0') directory = part_folder;
  std::construct_at(&file);
  file_state = FileState::absent;
  Recorder::forget_all_threads();
  window::forget_opening();
  cuda::sampler::forget_all();
  opencl::sampler::forget_all();
  values::forget_all();
}

/// Reads the settings before the program can change its environment or its working directory.
void configure() {
  Dl_info self{};
  dladdr(directory.data(), &self);
  resolve(self.dli_fname, library_path);
  if (const char* const given = std::getenv(environment::trace_dir)) {
    mkdirat(AT_FDCWD, given, 0700);
    resolve(given, directory);
    leave_marker(environment::loaded_marker);
  }
  if (const char* const given = std::getenv(environment::size_limit))
    size_limit = std::strtoull(given, nullptr, 10);
  if (const char* const given = std::getenv(environment::cupti))
    checks_order_only = std::string_view(given) == environment::cupti_off;
  wants_every_kernel = std::getenv(environment::every_kernel) != nullptr;
  window::configure();
  pthread_atfork(nullptr, nullptr, start_afresh_in_child);
}

/// Other libraries' constructors may reach a hook before this library's has run.
[[gnu::constructor(101)]] void configure_once() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  // Every call of the driver comes here, and this saves it two calls of the C library.
  static std::atomic<bool> is_done = false;
  if (is_done.load(std::memory_order_acquire)) return;
  const int program_errno = errno;
  pthread_once(&once, configure);
  is_done.store(true, std::memory_order_release);
  errno = program_errno;
}

bool create_file() {
  configure_once();
  const bool made_here = directory[0] == '\0';
  if (made_here) {
    const char* const temporary = std::getenv("TMPDIR");
    resolve(temporary != nullptr && *temporary != '\0' ? temporary : "/tmp", directory);
    const std::size_t length = std::strlen(directory.data());
    std::snprintf(&directory[length], directory.size() - length, "/gputrace-XXXXXX");
    if (mkdtemp(directory.data()) != nullptr) folder_owner = getpid();
  }
  if (file.create(directory.data(), size_limit)) return true;
  // A folder that has gone belonged to a launcher that has already reported.
  if (errno != ENOENT || made_here) file_error = errno;
  trace::mark_loss(directory.data());
  return false;
}

}  // namespace

trace::File* trace_file() {
  auto state = FileState::absent;
  if (file_state.compare_exchange_strong(state, FileState::opening)) {
    file_state = create_file() ? FileState::open : FileState::failed;
  }
  while (file_state == FileState::opening) sched_yield();
  return file_state == FileState::open ? &file : nullptr;
}

void close_trace() {
  const bool is_own = file_state == FileState::open && file.pid() == getpid();  // Not after vfork.
  if (is_own) file.mark_exited();
  if (has_trace_folder() && folder_owner != getpid())
    trace::File::discard_spare(directory.data(), size_limit);
  if (folder_owner != getpid()) return;
  static Line line;
  std::snprintf(line.data(), line.size(),
                "gputrace: trace left; read it with: gputrace report %s\n", directory.data());
  say(line.data());
}

const char* own_path() {
  configure_once();
  return library_path.data();
}

// The system calls are made directly, since libc's wrappers are cancellation points.
int open_in_trace_folder(const char* name, int flags) {
  const Path& current = part_folder[0] != '\0' ? part_folder : directory;
  const long folder = syscall(SYS_openat, AT_FDCWD, current.data(), O_PATH | O_CLOEXEC);
  if (folder < 0) return -1;
  const long opened = syscall(SYS_openat, folder, name, flags | O_CLOEXEC, 0600);
  syscall(SYS_close, folder);
  return static_cast<int>(opened);
}

void leave_marker(const char* name) {
  if (const int marker = open_in_trace_folder(name, O_WRONLY | O_CREAT); marker >= 0)
    syscall(SYS_close, marker);
}

void append_to(const char* name, std::string_view bytes) {
  const int list = open_in_trace_folder(name, O_WRONLY | O_APPEND | O_CREAT);
  if (list < 0) {
    if (errno == ENOSPC || errno == EDQUOT) trace::mark_loss(directory.data());
    return;
  }
  // Writing at the limit on a file's size raises SIGXFSZ.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const auto size = static_cast<rlim_t>(lseek(list, 0, SEEK_END));
  if (size + bytes.size() < limit.rlim_cur / 2 &&
      syscall(SYS_write, list, bytes.data(), bytes.size()) != std::ssize(bytes))
    trace::mark_loss(directory.data());
  syscall(SYS_close, list);
}

bool reserve_for_copy(std::uint64_t size) {
  return trace::File::reserve_for_copy(directory.data(), size_limit, size);
}

void set_folder_of_part(const char* folder) { resolve(folder, part_folder); }

const char* folder_of_part() { return part_folder[0] != '\0' ? part_folder.data() : nullptr; }

bool has_trace_folder() { return directory[0] != '\0'; }

bool is_order_only() {
  configure_once();
  return checks_order_only;
}

bool measures_every_kernel() { return wants_every_kernel; }

void describe_process(trace::Writer& writer) {
  if (const auto rank = trace::rank_of_this_process())
    writer.notice(trace::NoticeKind::rank, rank->number, std::to_string(rank->job_size));
  if (window::is_limited) writer.notice(trace::NoticeKind::partial);
  watch_new_threads();
  if (const char* const version = python::find_interpreter())
    writer.notice(trace::NoticeKind::unknown_python, 0, version);
  if (const char* const version = python::version_that_hides_values())
    writer.notice(trace::NoticeKind::unknown_python_values, 0, version);
}

void explain_missing_trace() {
  const int error = file_error.exchange(0);
  if (error == 0) return;
  static Line line;
  std::snprintf(line.data(), line.size(), "gputrace: cannot record process %d in %s: %s\n",
                getpid(), directory.data(), std::strerror(error));
  say(line.data());
}

void say(std::string_view line) {
  const trace::NoCancellation guard;
  sigset_t broken_pipe;
  sigset_t program_mask;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &program_mask);
  if (write(STDERR_FILENO, line.data(), line.size()) < 0 && errno == EPIPE) {
    const timespec at_once{};
    sigtimedwait(&broken_pipe, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &program_mask, nullptr);
}

}  // namespace gputrace::interpose
