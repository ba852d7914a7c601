// dlsym, dlopen and dlmopen decide by their return address whose scope and search path to use. So
// their hooks, which are assembly code, ask a function here where to go, and then jump there with
// the caller's stack untouched.
#include <dlfcn.h>

#include <string_view>
#include <utility>

#include "libinterpose/cuda/routing.h"
#include "libinterpose/export.h"
#include "libinterpose/loader/imports.h"
#include "libinterpose/loader/modules.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/opencl/routing.h"
#include "libinterpose/recorder.h"

namespace gputrace::interpose {
namespace {

using Dlopen = void*(const char*, int);
using Dlmopen = void*(Lmid_t, const char*, int);

/// The thread has opened a library since its last dlsym.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool has_opened = false;

[[gnu::noinline]] void* dlsym_with_hooks(void* handle, const char* name) {
  void* found = dlsym_as(__builtin_return_address(0), handle, name);
  // WSL2's libcuda.so.1 looks up the functions that it forwards to. Those calls are already hooked.
  if (!is_code(found) || cuda::is_in_driver(__builtin_return_address(0))) return found;
  const KeepDlerror kept;
  if (cuda::is_hooked(name)) {
    found = cuda::note_dlsym(name, found);
  } else if (opencl::is_hooked(name)) {
    opencl::note_dlsym();
  }
  return hook_for(name, found);
}

void note_dlopen(const char* path, int mode) {
  if (path == nullptr || (mode & RTLD_NOLOAD) != 0) return;
  has_opened = true;
  if ((mode & RTLD_DEEPBIND) != 0) expect_deep_binding();
  cuda::note_dlopen(path);
  opencl::note_dlopen(path);
}

}  // namespace

extern "C" [[gnu::used]] Dlsym* gputrace_choose_dlsym(void* /*handle*/, const char* name) {
  // The __gmon_start__ hook misses libraries without start-up code, and programs built with -pg.
  if (std::exchange(has_opened, false)) hook_new_imports();
  const bool is_hooked = name != nullptr && !Recorder::is_inside() && is_api_name(name);
  return is_hooked ? dlsym_with_hooks : next_dlsym();
}

extern "C" [[gnu::used]] Dlopen* gputrace_choose_dlopen(const char* path, int mode) {
  static constinit Real<Dlopen> real("dlopen");
  note_dlopen(path, mode);
  return real.get();
}

extern "C" [[gnu::used]] Dlmopen* gputrace_choose_dlmopen(Lmid_t space, const char* path,
                                                          int mode) {
  static constinit Real<Dlmopen> real("dlmopen");
  if (space == LM_ID_BASE) {
    note_dlopen(path, mode);
  } else if (path != nullptr && (mode & RTLD_NOLOAD) == 0) {
    if (const Recorder recorder; recorder)
      recorder->writer.notice(trace::NoticeKind::other_namespace, 0, path);
  }
  return real.get();
}

GPUTRACE_HOOK int dlclose(void* handle) noexcept {
  static constinit Real<int(void*)> real("dlclose");
  const int result = real.get()(handle);
  list_modules();
  return result;
}

}  // namespace gputrace::interpose
