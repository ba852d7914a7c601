// Keeps gputrace in children that are given an environment of their own, as by `env -i`, by
// Python's `subprocess.run(env=...)` or by a script that sets LD_PRELOAD. These hooks run in the
// child of a vfork, so the new environment is built on the stack.
#include <alloca.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include "libinterpose/export.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/process.h"
#include "trace/environment.h"

namespace gputrace::interpose {
namespace {

using Strings = char* const*;

struct Setting {
  const char* name;
  /// Whether the variable is a colon-separated list, which must hold `value` among others.
  bool is_list = false;
  /// Empty if the child does not need it.
  std::array<char, PATH_MAX> value{};
};

constinit auto settings = std::to_array<Setting>({{"LD_PRELOAD", true},
                                                  {"LD_LIBRARY_PATH", true},
                                                  {environment::asan_options, true},
                                                  {environment::trace_dir},
                                                  {environment::cupti},
                                                  {environment::nvtx_tool},
                                                  {environment::size_limit},
                                                  {environment::window},
                                                  {environment::capture_range},
                                                  {environment::result_files},
                                                  {environment::every_kernel},
                                                  {environment::quiet}});

using Execve = int(const char*, Strings, Strings);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*,
                  Strings, Strings);
constinit Real<Execve> real_execve("execve");
constinit Real<Execve> real_execvpe("execvpe");
constinit Real<Spawn> real_spawn("posix_spawn");
constinit Real<Spawn> real_spawnp("posix_spawnp");
constinit Real<int(int, Strings, Strings)> real_fexecve("fexecve");

constinit Real<int(const char*)> real_system("system");
constinit Real<std::FILE*(const char*, const char*)> real_popen("popen");

void set(Setting& setting, std::string_view value) {
  value.copy(setting.value.data(), setting.value.size() - 1);
}

[[gnu::constructor]] void remember_settings() {
  // dlsym is not safe in the child of a threaded program, and clears dlerror.
  [](auto&... real) { (real.get(), ...); }(real_execve, real_execvpe, real_spawn, real_spawnp,
                                           real_fexecve, real_system, real_popen);
  if (std::getenv(environment::trace_dir) == nullptr) return;
  Setting& preload = settings[0];
  Setting& library_path = settings[1];
  set(settings[2], environment::asan_allows_preload);
  const std::string_view path = own_path();
  if (path.find(' ') == std::string_view::npos) {
    set(preload, path);
  } else {  // LD_PRELOAD is split at spaces.
    set(preload, environment::interposer_library);
    set(library_path, path.substr(0, path.rfind('/')));
  }
  for (Setting& setting : settings) {
    if (const char* const value = std::getenv(setting.name); value != nullptr && !setting.is_list)
      set(setting, value);
  }
}

/// The entry for a variable, or the end of the entries.
template <class Entry>
Entry* find_entry(Entry* entries, std::size_t count, std::string_view name) {
  return std::find_if(entries, entries + count, [&](std::string_view text) {
    return text.starts_with(name) && text.substr(name.size()).starts_with('=');
  });
}

/// Whether the child is to record into another folder, as the program of an inner gputrace is.
bool goes_to_another_gputrace(Strings given, std::size_t count) {
  const std::string_view name = environment::trace_dir;
  const std::string_view own = settings[3].value.data();
  const Strings entry = find_entry(given, count, name);
  return !own.empty() && entry != given + count && *entry + name.size() + 1 != own;
}

/// The children of a part are recorded whole, into its folder. Null for any other setting.
const char* value_in_part(std::string_view name) {
  const char* const folder = folder_of_part();
  if (folder == nullptr || name == environment::trace_dir) return folder;
  if (name == environment::capture_range) return "";
  return name == environment::result_files ? "1" : nullptr;
}

/// Calls `start` with `given`, completed by whatever settings it lacks.
template <class Start>
int with_settings(Strings given, const Start& start) {
  std::size_t count = 0;
  while (given != nullptr && given[count] != nullptr) ++count;
  if (goes_to_another_gputrace(given, count)) {
    leave_marker(environment::nesting_marker);
    return start(given);
  }
  auto** const entries = static_cast<char**>(alloca((count + settings.size() + 1) * sizeof(char*)));
  std::copy_n(given, count, entries);
  for (const Setting& setting : settings) {
    const std::string_view name = setting.name;
    const char* const forced = value_in_part(name);
    const char* const needed = forced != nullptr ? forced : setting.value.data();
    if (forced == nullptr && *needed == '\0') continue;
    char** const entry = find_entry(entries, count, name);
    const bool present = entry != entries + count;
    const bool is_kept = present && forced == nullptr;
    const char* const old = is_kept ? *entry + name.size() + 1 : "";
    if (is_kept && (!setting.is_list || std::strstr(old, needed) != nullptr)) continue;
    // A second copy of the interposer would record every call twice.
    if (std::strstr(old, environment::interposer_library) != nullptr) continue;
    const std::size_t size = name.size() + std::strlen(old) + std::strlen(needed) + 3;
    *entry = static_cast<char*>(alloca(size));
    std::snprintf(*entry, size, "%s=%s%s%s", setting.name, old, *old != '\0' ? ":" : "", needed);
    if (!present) ++count;
  }
  entries[count] = nullptr;
  return start(entries);
}

int exec(Real<Execve>& real, const char* program, Strings arguments, Strings given) {
  return with_settings(given, [&](Strings all) { return real.get()(program, arguments, all); });
}

template <class... Arguments>
int spawn(Real<Spawn>& real, Strings given, Arguments... arguments) {
  return with_settings(given, [&](Strings all) { return real.get()(arguments..., all); });
}

/// For execl and its kin. `rest` holds arguments up to a null one, and then perhaps an environment.
int exec_listed(Real<Execve>& real, const char* program, const char* first, std::va_list rest,
                bool has_environment) {
  std::va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  for (const char* next = first; next != nullptr; next = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** const arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (std::size_t i = 1; i < count; ++i) arguments[i] = va_arg(rest, char*);
  return exec(real, program, arguments, has_environment ? va_arg(rest, Strings) : environ);
}

std::string quoted(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return word + '\'';
}

/// `system` and `popen` hand `environ` to a shell, and changing that would race with other threads.
/// So if it lacks settings, this gives a command that sets them and starts the shell afresh.
/// Otherwise it gives nothing.
std::string with_settings_in_shell(const char* command) {
  constexpr std::size_t longest_argument = std::size_t{128} * 1024;
  if (command == nullptr) return {};
  const Strings given = environ;
  std::string line;
  with_settings(given, [&](Strings all) {
    bool is_added = given == nullptr;
    for (std::size_t i = 0; all[i] != nullptr; ++i) {
      is_added = is_added || given[i] == nullptr;
      if (is_added || all[i] != given[i]) line += "export " + quoted(all[i]) + "; ";
    }
    return 0;
  });
  if (line.empty()) return {};
  line += "exec /bin/sh -c " + quoted(command) + " sh";
  if (line.size() < longest_argument) return line;
  leave_marker(environment::loss_marker);
  return {};
}

}  // namespace

GPUTRACE_HOOK int execve(const char* path, Strings argv, Strings envp) noexcept {
  return exec(real_execve, path, argv, envp);
}

GPUTRACE_HOOK int execv(const char* path, Strings argv) noexcept {
  return exec(real_execve, path, argv, environ);
}

GPUTRACE_HOOK int execvpe(const char* file, Strings argv, Strings envp) noexcept {
  return exec(real_execvpe, file, argv, envp);
}

GPUTRACE_HOOK int execvp(const char* file, Strings argv) noexcept {
  return exec(real_execvpe, file, argv, environ);
}

// NOLINTBEGIN(modernize-avoid-variadic-functions)
#define GPUTRACE_LISTED_EXEC_HOOK(name, program, real, has_environment)         \
  GPUTRACE_HOOK int name(const char*(program), const char* arg, ...) noexcept { \
    std::va_list rest;                                                          \
    va_start(rest, arg);                                                        \
    const int result = exec_listed(real, program, arg, rest, has_environment);  \
    va_end(rest);                                                               \
    return result;                                                              \
  }

GPUTRACE_LISTED_EXEC_HOOK(execl, path, real_execve, false)
GPUTRACE_LISTED_EXEC_HOOK(execle, path, real_execve, true)
GPUTRACE_LISTED_EXEC_HOOK(execlp, file, real_execvpe, false)
// NOLINTEND(modernize-avoid-variadic-functions)

GPUTRACE_HOOK int fexecve(int fd, Strings argv, Strings envp) noexcept {
  if (envp == nullptr) return real_fexecve.get()(fd, argv, envp);  // It refuses that.
  return with_settings(envp, [&](Strings all) { return real_fexecve.get()(fd, argv, all); });
}

GPUTRACE_HOOK int execveat(int fd, const char* path, Strings argv, Strings envp,
                           int flags) noexcept {
  // glibc has it only from 2.34 on.
  return with_settings(envp, [&](Strings all) {
    return static_cast<int>(syscall(SYS_execveat, fd, path, argv, all, flags));
  });
}

GPUTRACE_HOOK int system(const char* command) {
  const std::string line = with_settings_in_shell(command);
  return real_system.get()(line.empty() ? command : line.c_str());
}

GPUTRACE_HOOK std::FILE* popen(const char* command, const char* modes) {
  const std::string line = with_settings_in_shell(command);
  return real_popen.get()(line.empty() ? command : line.c_str(), modes);
}

GPUTRACE_HOOK int posix_spawn(pid_t* pid, const char* path,
                              const posix_spawn_file_actions_t* file_actions,
                              const posix_spawnattr_t* attrp, Strings argv, Strings envp) {
  return spawn(real_spawn, envp, pid, path, file_actions, attrp, argv);
}

GPUTRACE_HOOK int posix_spawnp(pid_t* pid, const char* file,
                               const posix_spawn_file_actions_t* file_actions,
                               const posix_spawnattr_t* attrp, Strings argv, Strings envp) {
  return spawn(real_spawnp, envp, pid, file, file_actions, attrp, argv);
}

}  // namespace gputrace::interpose
