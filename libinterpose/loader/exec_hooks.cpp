// Keeps gputrace in children that are given an environment of their own, as by `env -i`, by
// Python's `subprocess.run(env=...)` or by a script that sets LD_PRELOAD. These hooks run in the
// child of a vfork, so the new environment is built on the stack.
#include <alloca.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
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
                                                  {environment::trace_dir},
                                                  {environment::cupti},
                                                  {environment::nvtx_tool},
                                                  {environment::size_limit},
                                                  {environment::window},
                                                  {environment::capture_range},
                                                  {environment::result_files},
                                                  {environment::quiet}});

using Execve = int(const char*, Strings, Strings);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*,
                  Strings, Strings);
constinit Real<Execve> real_execve("execve");
constinit Real<Execve> real_execvpe("execvpe");
constinit Real<Spawn> real_spawn("posix_spawn");
constinit Real<Spawn> real_spawnp("posix_spawnp");

void set(Setting& setting, std::string_view value) {
  value.copy(setting.value.data(), setting.value.size() - 1);
}

[[gnu::constructor]] void remember_settings() {
  // dlsym is not safe in the child of a threaded program.
  real_execve.get();
  real_execvpe.get();
  if (std::getenv(environment::trace_dir) == nullptr) return;
  Setting& preload = settings[0];
  Setting& library_path = settings[1];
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

/// Calls `start` with `given`, completed by whatever settings it lacks.
template <class Start>
int with_settings(Strings given, const Start& start) {
  std::size_t count = 0;
  while (given != nullptr && given[count] != nullptr) ++count;
  auto** const entries = static_cast<char**>(alloca((count + settings.size() + 1) * sizeof(char*)));
  std::copy_n(given, count, entries);
  for (const Setting& setting : settings) {
    const std::string_view name = setting.name;
    const char* const needed = setting.value.data();
    if (*needed == '\0') continue;
    char** const entry = std::find_if(entries, entries + count, [&](std::string_view text) {
      return text.starts_with(name) && text.substr(name.size()).starts_with('=');
    });
    const bool present = entry != entries + count;
    const char* const old = present ? *entry + name.size() + 1 : "";
    if (present && (!setting.is_list || std::strstr(old, needed) != nullptr)) continue;
    // A second copy of the interposer, as from a nested gputrace, would record every call twice.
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
