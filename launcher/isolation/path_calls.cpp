#include "launcher/isolation/path_calls.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>

#include "launcher/support/descriptor.h"

namespace gputrace {
namespace {

constexpr int absent = -1;

/// One path of a call, by the positions of its arguments.
struct PathArgument {
  Access access = Access::read;
  /// The folder that the path starts from. Without a path, the call is about this descriptor.
  int descriptor = absent;
  int path = absent;
  bool follows_link = true;
  /// The flags of `open` if that is the access, and otherwise those that start with AT_.
  int flags = absent;
};

struct PathCall {
  long number;
  PathArgument first;
  PathArgument second;
};

// Old headers lack these, which have the same numbers on every processor.
constexpr long call_io_uring_setup = 425;
constexpr long call_move_mount = 429;
constexpr long call_openat2 = 437;
constexpr long call_faccessat2 = 439;
constexpr long call_fchmodat2 = 452;
constexpr std::array<long, 6> calls_on_attributes_at{463, 464, 465, 466, 468, 469};

constexpr auto path_calls = [] {
  using enum Access;
  return std::to_array<PathCall>({
      {SYS_openat, {open, 0, 1, true, 2}},
      {SYS_newfstatat, {status, 0, 1, true, 3}},
      {SYS_statx, {status, 0, 1, true, 2}},
      {SYS_faccessat, {read, 0, 1}},
      {call_faccessat2, {read, 0, 1, true, 3}},
      {SYS_readlinkat, {read, 0, 1, false}},
      {SYS_execve, {read, absent, 0}},
      {SYS_execveat, {read, 0, 1, true, 4}},
      {SYS_chdir, {read, absent, 0}},
      {SYS_statfs, {read, absent, 0}},
      {SYS_getxattr, {read, absent, 0}},
      {SYS_lgetxattr, {read, absent, 0, false}},
      {SYS_listxattr, {read, absent, 0}},
      {SYS_llistxattr, {read, absent, 0, false}},
      {SYS_inotify_add_watch, {status, absent, 1}},
      {SYS_truncate, {write, absent, 0}},
      {SYS_mkdirat, {create, 0, 1, false}},
      {SYS_mknodat, {create, 0, 1, false}},
      {SYS_symlinkat, {create, 1, 2, false}},
      {SYS_unlinkat, {remove, 0, 1, false}},
      {SYS_linkat, {move, 0, 1, false, 4}, {remove, 2, 3, false}},
      {SYS_renameat, {move, 0, 1, false}, {remove, 2, 3, false}},
      {SYS_renameat2, {move, 0, 1, false}, {move, 2, 3, false}},
      {SYS_fchmodat, {touch, 0, 1}},
      {call_fchmodat2, {touch, 0, 1, true, 3}},
      {SYS_fchownat, {touch, 0, 1, true, 4}},
      {SYS_utimensat, {touch, 0, 1, true, 3}},
      {SYS_setxattr, {touch, absent, 0}},
      {SYS_lsetxattr, {touch, absent, 0, false}},
      {SYS_removexattr, {touch, absent, 0}},
      {SYS_lremovexattr, {touch, absent, 0, false}},
      {SYS_fchmod, {touch, 0}},
      {SYS_fchown, {touch, 0}},
      {SYS_fsetxattr, {touch, 0}},
      {SYS_fremovexattr, {touch, 0}},
#ifdef __x86_64__
      {SYS_open, {open, absent, 0, true, 1}},
      {SYS_creat, {overwrite, absent, 0}},
      {SYS_stat, {status, absent, 0}},
      {SYS_lstat, {status, absent, 0, false}},
      {SYS_access, {read, absent, 0}},
      {SYS_readlink, {read, absent, 0, false}},
      {SYS_mkdir, {create, absent, 0, false}},
      {SYS_mknod, {create, absent, 0, false}},
      {SYS_symlink, {create, absent, 1, false}},
      {SYS_unlink, {remove, absent, 0, false}},
      {SYS_rmdir, {remove, absent, 0, false}},
      {SYS_link, {move, absent, 0, false}, {remove, absent, 1, false}},
      {SYS_rename, {move, absent, 0, false}, {remove, absent, 1, false}},
      {SYS_chmod, {touch, absent, 0}},
      {SYS_chown, {touch, absent, 0}},
      {SYS_lchown, {touch, absent, 0, false}},
      {SYS_utime, {touch, absent, 0}},
      {SYS_utimes, {touch, absent, 0}},
      {SYS_futimesat, {touch, 0, 1}},
#endif
  });
}();

/// After these, a path would mean something else to the program than to gputrace.
constexpr std::array<long, 6> calls_that_change_paths{
    SYS_mount, call_move_mount, SYS_chroot, SYS_pivot_root, SYS_setns, SYS_open_by_handle_at};

[[noreturn]] void refuse_with(int error) {
  throw std::system_error(error, std::generic_category());
}

constexpr bool changes_files(Access access) { return access > Access::open; }

std::string link_to(int descriptor, pid_t thread) {
  return descriptor == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread)
                                : fmt::format("/proc/{}/fd/{}", thread, descriptor);
}

class Redirection {
 public:
  Redirection(Tracee& tracee, FileView& view) : tracee_(tracee), view_(view) {}

  void of_paths(const PathCall& call) {
    const Target first = target_of(call.first);
    if (call.second.path == absent) return lead(first);
    const Target second = target_of(call.second);
    const auto is_shared = [&](const Target& one) { return view_.is_shared(one.path, one.access); };
    if (!first.is_nameless && is_shared(first) != is_shared(second)) refuse_with(EXDEV);
    lead(first);
    lead(second);
    if (!first.is_nameless) view_.note_rename(first.path, second.path);
  }

  /// A local socket has a name among the files.
  void of_socket(Access access) {
    constexpr std::size_t start = offsetof(sockaddr_un, sun_path);
    sockaddr_un address{};
    const std::size_t size = std::min<std::size_t>(tracee_.argument(2) & 0xffff, sizeof address);
    tracee_.read(tracee_.argument(1), size).copy(reinterpret_cast<char*>(&address), size);
    const std::string name(address.sun_path, strnlen(address.sun_path, sizeof address.sun_path));
    if (address.sun_family != AF_UNIX || name.empty()) return;
    const FileView::Resolved found = resolve(AT_FDCWD, name, access == Access::read);
    if (access == Access::create && view_.exists(found.path)) refuse_with(EADDRINUSE);
    std::filesystem::path place = view_.place_for(found.path, access);
    if (!found.is_diverted && place == found.path) return;
    if (place.native().size() >= sizeof address.sun_path) {
      const int folder = open(place.parent_path().c_str(), O_PATH | O_CLOEXEC);
      place = fmt::format("/proc/{}/fd/{}/{}", getpid(), folder, place.filename().native());
    }
    const std::string bytes =
        std::string(reinterpret_cast<const char*>(&address), start) + place.native() + '\0';
    tracee_.set_argument(1, bytes);
    tracee_.set_argument(2, bytes.size());
  }

  /// In a folder that the run has made, the kernel would give the layer's path.
  void of_working_directory() {
    std::error_code gone;
    const std::string real =
        std::filesystem::read_symlink(link_to(AT_FDCWD, tracee_.thread()), gone);
    const std::string name = view_.name_of(real) + '\0';
    if (name.size() > real.size()) return;
    if (name.size() > tracee_.argument(1)) refuse_with(ERANGE);
    tracee_.write(tracee_.argument(0), name);
    tracee_.skip(std::ssize(name));
  }

  /// Whether the call is known to change nothing.
  bool only_reads = false;

 private:
  struct Target : FileView::Resolved {
    Access access = Access::read;
    /// `absent` if the call is about a descriptor.
    int argument = absent;
    /// As the program gave it.
    std::string words;
  };

  [[nodiscard]] int number_at(int index, int otherwise) const {
    return index == absent ? otherwise : static_cast<int>(tracee_.argument(index));
  }

  [[nodiscard]] FileView::Resolved resolve(int folder, const std::string& path,
                                           bool follows_link) const {
    const pid_t thread = tracee_.thread();
    return view_.resolve(path.starts_with('/') ? path : link_to(folder, thread) + '/' + path,
                         follows_link, thread);
  }

  Target target_of(const PathArgument& argument) {
    const int flags = number_at(argument.flags, 0);
    const bool opens = argument.access == Access::open;
    const bool is_exclusive = opens && (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
    const bool follows_link = opens ? (flags & O_NOFOLLOW) == 0 && !is_exclusive
                                    : (argument.follows_link || (flags & AT_SYMLINK_FOLLOW) != 0) &&
                                          (flags & AT_SYMLINK_NOFOLLOW) == 0;
    Target target{.access = opens ? access_of_open(flags) : argument.access};
    only_reads = !changes_files(target.access) && (!opens || (flags & O_CREAT) == 0);
    if (argument.path != absent && tracee_.argument(argument.path) != 0) {
      target.words = tracee_.read_path(tracee_.argument(argument.path));
      if (target.words.empty() && (opens || (flags & AT_EMPTY_PATH) == 0) && !only_reads)
        refuse_with(ENOENT);
    }
    if (target.words.empty())
      return of_descriptor(target, number_at(argument.descriptor, AT_FDCWD));
    target.argument = argument.path;
    // A call that makes or removes a name does not follow it, even with a slash after it.
    const bool is_about_name = target.access == Access::create || target.access >= Access::remove;
    const std::size_t end = is_about_name ? target.words.find_last_not_of('/') + 1 : 0;
    static_cast<FileView::Resolved&>(target) =
        resolve(number_at(argument.descriptor, AT_FDCWD),
                end > 0 ? target.words.substr(0, end) : target.words, follows_link);
    if (!opens || only_reads || target.is_nameless || view_.is_shared(target.path, target.access))
      return target;
    const bool exists = view_.exists(target.path);
    if (exists ? is_exclusive : (flags & O_CREAT) == 0) refuse_with(exists ? EEXIST : ENOENT);
    if (!exists) target.access = Access::overwrite;
    return target;
  }

  /// A descriptor refers to a real file or to one in the layer. Only a real file needs redirecting,
  /// since even a read-only descriptor can be used to change it.
  [[nodiscard]] Target of_descriptor(Target target, int descriptor) const {
    std::error_code gone;
    const std::string real =
        only_reads ? ""
                   : std::filesystem::read_symlink(link_to(descriptor, tracee_.thread()), gone);
    target.path = real;
    target.is_nameless = !real.starts_with('/') || view_.name_of(real) != real ||
                         view_.is_shared(real, target.access);
    if (gone && gone != std::errc::no_such_file_or_directory) refuse_with(gone.value());
    return target;
  }

  static Access access_of_open(int flags) {
    if ((flags & O_PATH) != 0) return Access::open;
    if ((flags & O_TMPFILE) == O_TMPFILE) return Access::create_within;
    if ((flags & O_TRUNC) != 0) return Access::overwrite;
    return (flags & O_ACCMODE) != O_RDONLY ? Access::write : Access::open;
  }

  void lead(const Target& target) {
    if (target.is_nameless) return;
    if (target.argument == absent) {
      if (target.access != Access::touch) refuse_with(EXDEV);
      return tracee_.skip(0);
    }
    const bool returns =
        target.words == ".." && target.access == Access::open && number_at(0, AT_FDCWD) != AT_FDCWD;
    std::string place =
        returns ? view_.place_for_return(target.path) : view_.place_for(target.path, target.access);
    if (place.empty()) return tracee_.skip(0);
    if (!target.is_diverted && place == (target.path.empty() ? "/" : target.path)) return;
    if (target.words.ends_with('/')) place += '/';
    tracee_.set_argument(target.argument, place + '\0');
  }

  Tracee& tracee_;
  FileView& view_;
};

}  // namespace

bool stop_at_path_calls() {
  const auto load = [](std::size_t offset) {
    return sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset));
  };
  const auto answer = [](std::uint32_t how) { return sock_filter BPF_STMT(BPF_RET | BPF_K, how); };
  constexpr std::uint32_t unknown = SECCOMP_RET_ERRNO | ENOSYS;
  constexpr std::uint32_t first_x32_call = 0x40000000;
  std::vector<sock_filter> filter{load(offsetof(seccomp_data, arch)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, native_architecture, 1, 0),
                                  answer(unknown),
                                  load(offsetof(seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first_x32_call, 0, 1),
                                  answer(unknown)};
  const auto add = [&](long number, std::uint32_t how) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint32_t>(number), 0, 1));
    filter.push_back(answer(how));
  };
  // glibc's fstat is this call with an empty path, and is made for each file that is opened.
  filter.insert(filter.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_newfstatat, 0, 4),
                               load(offsetof(seccomp_data, args[3])),
                               BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AT_EMPTY_PATH, 0, 1),
                               answer(SECCOMP_RET_ALLOW), answer(SECCOMP_RET_TRACE)});
  for (const PathCall& call : path_calls) add(call.number, SECCOMP_RET_TRACE);
  for (const long number : {SYS_bind, SYS_connect, SYS_getcwd}) add(number, SECCOMP_RET_TRACE);
  for (const long number : calls_that_change_paths) add(number, SECCOMP_RET_TRACE);
  // Programs fall back to other calls if these fail, as they must on an older kernel.
  for (const long number : {call_io_uring_setup, call_openat2}) add(number, unknown);
  for (const long number : calls_on_attributes_at) add(number, unknown);
  filter.push_back(answer(SECCOMP_RET_ALLOW));

  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  // Without this flag, kernels before 5.16 turn on slow Spectre mitigations for a filtered process.
  constexpr unsigned allow_speculation = 4;
  const auto install = [&](unsigned flags) {
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) == 0;
  };
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && (install(allow_speculation) || install(0));
}

void redirect_call(Tracee& tracee, FileView& view) {
  Redirection redirection(tracee, view);
  const long number = tracee.call_number();
  try {
    if (const auto* call = std::ranges::find(path_calls, number, &PathCall::number);
        call != path_calls.end()) {
      redirection.of_paths(*call);
    } else if (number == SYS_getcwd) {
      redirection.of_working_directory();
    } else if (number == SYS_bind || number == SYS_connect) {
      redirection.only_reads = number == SYS_connect;
      redirection.of_socket(number == SYS_bind ? Access::create : Access::read);
    } else {
      write_all(STDERR_FILENO,
                "gputrace: an isolated run cannot mount or change its root; see --in-place\n");
      refuse_with(EPERM);
    }
  } catch (const std::system_error& error) {
    const int cause = error.code().value();
    if (cause == ENOSPC || cause == EDQUOT)
      write_all(STDERR_FILENO, "gputrace: TMPDIR has no room for the files that this run writes\n");
    // A process such as ssh hides its memory. It may still read the real files.
    const bool is_hidden = cause == EFAULT || cause == EACCES;
    if (!is_hidden || !redirection.only_reads) tracee.skip(-cause);
  }
}

}  // namespace gputrace
