#include "launcher/isolation/isolation.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <fstream>
#include <map>
#include <optional>
#include <system_error>
#include <thread>

#include "launcher/isolation/path_calls.h"
#include "launcher/run/program.h"
#include "launcher/support/close_from.h"
#include "launcher/support/descriptor.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* layer_name = "layer";
constexpr const char* list_name = "changed";
constexpr const char* problem_name = "problem";
constexpr int tracer_failure_status = 125;
/// How long the program's other processes may outlive it, as a `tee` does. They end with the
/// tracer.
constexpr auto child_grace_period = 1s;

void check(bool has_succeeded, const char* what) {
  if (!has_succeeded) throw std::system_error(errno, std::generic_category(), what);
}

/// As after `3>>results.csv`, where the file is open before any call could be redirected.
void disconnect_inherited_files() {
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    std::error_code closed;
    if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0 &&
        (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY && entry.is_regular_file(closed))
      dup2(null, descriptor);
  }
  close(null);
}

pid_t start_traced(const std::function<void()>& start) {
  std::array<int, 2> ready{};
  check(pipe2(ready.data(), O_CLOEXEC) == 0, "pipe");
  const pid_t child = fork();
  check(child >= 0, "fork");
  if (child == 0) {
    close(ready[1]);
    if (char go = 0; read(ready[0], &go, 1) != 1) _exit(tracer_failure_status);
    // The kernel would write a core file into the real folder.
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    check(stop_at_path_calls(), "seccomp");
    start();
    _exit(0);
  }
  constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK |
                           PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                           PTRACE_O_EXITKILL;
  check(ptrace(PTRACE_SEIZE, child, nullptr, options) == 0, "ptrace");
  write_all(ready[1], "+");
  return child;
}

class Tracer {
 public:
  explicit Tracer(FileView& view) : view_(view) {}

  /// Returns the program's status from waitpid.
  int serve(pid_t program) {
    int status = 0;
    for (pid_t thread = 0; thread != program || WIFSTOPPED(status);) {
      thread = waitpid(-1, &status, __WALL);
      check(thread > 0, "waitpid");
      resume(thread, status);
    }
    const auto limit = std::chrono::steady_clock::now() + child_grace_period;
    for (pid_t thread = 0; thread >= 0 && std::chrono::steady_clock::now() < limit;) {
      int other = 0;
      thread = waitpid(-1, &other, __WALL | WNOHANG);
      if (thread > 0) resume(thread, other);
      if (thread == 0) std::this_thread::sleep_for(1ms);
    }
    return status;
  }

 private:
  void resume(pid_t thread, int status) try {
    auto redirected = in_call_.extract(thread);
    if (!WIFSTOPPED(status)) return;
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP) {
      Tracee tracee(thread);
      redirect_call(tracee, view_);
      if (tracee.is_changed()) in_call_.emplace(thread, tracee);
      ptrace(tracee.is_changed() ? PTRACE_SYSCALL : PTRACE_CONT, thread, nullptr, nullptr);
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      ptrace(PTRACE_LISTEN, thread, nullptr, nullptr);  // Job control has stopped it.
    } else {
      const bool call_has_ended = signal == (SIGTRAP | 0x80);
      if (call_has_ended && redirected) redirected.mapped().restore();
      ptrace(PTRACE_CONT, thread, nullptr, long{event == 0 && !call_has_ended ? signal : 0});
    }
  } catch (const std::system_error&) {
    // Its memory has gone, since another thread has ended the process.
    ptrace(PTRACE_CONT, thread, nullptr, nullptr);
  }

  FileView& view_;
  /// The threads that are in a call whose arguments were changed.
  std::map<pid_t, Tracee> in_call_;
};

}  // namespace

void Isolation::run(const std::function<void(FileView&)>& set_up,
                    const std::function<void()>& start) const try {
  // The job's signals are for the program. SIGTTIN and SIGTTOU stay unblocked, since a stop is how
  // gputrace notices that the program uses the terminal.
  sigset_t blocked;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGTTIN);
  sigdelset(&blocked, SIGTTOU);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  prctl(PR_SET_NAME, "gputrace-files");
  disconnect_inherited_files();
  FileView view(folder_ / layer_name, folder_);
  set_up(view);
  const pid_t program = start_traced(start);
  // The pipe of the program's input ends only when nobody else holds either end.
  close(STDIN_FILENO);
  close_from(STDERR_FILENO + 1);
  umask(S_IRWXG | S_IRWXO);
  const int status = Tracer(view).serve(program);

  std::ofstream list(folder_ / list_name, std::ios::binary);
  for (const WrittenFile& file : view.written())
    list << file.offset << file.path.native() << '\0' << file.stored_at.native() << '\0';
  check(static_cast<bool>(list.flush()), "cannot write to TMPDIR");
  if (WIFSIGNALED(status)) end_like({.signal = WTERMSIG(status)});
  _exit(WEXITSTATUS(status));
} catch (const std::exception& error) {
  std::ofstream(folder_ / problem_name) << error.what();
  write_all(STDERR_FILENO, fmt::format("gputrace: cannot isolate the run: {}\n", error.what()));
  _exit(tracer_failure_status);
}

std::vector<WrittenFile> Isolation::written() const {
  std::vector<WrittenFile> files;
  std::ifstream list(folder_ / list_name, std::ios::binary);
  std::string path;
  std::string stored_at;
  for (std::int64_t offset = 0;
       list >> offset && std::getline(list, path, '\0') && std::getline(list, stored_at, '\0');)
    files.push_back({path, offset, stored_at});
  return files;
}

std::string Isolation::problem() const {
  const fs::path trial = folder_.string() + ".trial";
  const fs::path renamed = folder_.string() + ".renamed";
  std::ofstream(trial).put('+');
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    run([](FileView& /*view*/) {},
        [&] {
          check(rename(trial.c_str(), renamed.c_str()) == 0, "TMPDIR");
          std::ofstream(renamed, std::ios::app).put('+');
        });
  }
  waitpid(child, nullptr, 0);
  const std::vector<WrittenFile> files = written();
  const bool works = files.size() == 1 && files[0].offset == 1 && exists(trial);
  std::string cause = "system calls cannot be redirected";
  std::getline(std::ifstream(folder_ / problem_name), cause);
  for (const fs::path& path : {folder_, trial, renamed}) remove_all(path);
  return works ? "" : cause;
}

}  // namespace gputrace
