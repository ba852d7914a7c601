// dlsym and dlopen. Both decide by their return address whose scope and search path to use, so the
// hooks ask a function where to go, and then jump there with the caller's stack untouched.
#include <dlfcn.h>

#include <string_view>

#include "libinterpose/cuda/routing.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/opencl/routing.h"
#include "libinterpose/recorder.h"

#ifndef __x86_64__
#error "The jumps below, and the stack walk, are written for x86-64."
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUTRACE_JUMP_HOOK(name, chooser)     \
  asm(".pushsection .text\n"                  \
      ".globl " #name                         \
      "\n"                                    \
      ".type " #name ", @function\n" #name    \
      ":\n"                                   \
      ".cfi_startproc\n"                      \
      "endbr64\n"                             \
      "push %rdi\n.cfi_adjust_cfa_offset 8\n" \
      "push %rsi\n.cfi_adjust_cfa_offset 8\n" \
      "push %rdx\n.cfi_adjust_cfa_offset 8\n" \
      "call " #chooser                        \
      "\n"                                    \
      "pop %rdx\n.cfi_adjust_cfa_offset -8\n" \
      "pop %rsi\n.cfi_adjust_cfa_offset -8\n" \
      "pop %rdi\n.cfi_adjust_cfa_offset -8\n" \
      "jmp *%rax\n"                           \
      ".cfi_endproc\n"                        \
      ".size " #name ", . - " #name           \
      "\n"                                    \
      ".popsection")
// NOLINTEND(bugprone-macro-parentheses)

GPUTRACE_JUMP_HOOK(dlsym, gputrace_choose_dlsym);
GPUTRACE_JUMP_HOOK(dlopen, gputrace_choose_dlopen);

namespace gputrace::interpose {
namespace {

using Dlsym = void*(void*, const char*);
using Dlopen = void*(const char*, int);

Dlsym* next_dlsym() {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  return reinterpret_cast<Dlsym*>(next.load());
}

}  // namespace

[[gnu::noinline]] void* real_dlsym(void* handle, const char* name) {
  // The volatile result prevents a tail call, which could make the program look like the caller.
  void* const volatile found = next_dlsym()(handle, name);
  return found;
}

extern "C" [[gnu::used]] Dlsym* gputrace_choose_dlsym(void* handle, const char* name) {
  // RTLD_NEXT comes from another interposer, whose calls the exported hooks have already seen.
  if (handle == RTLD_NEXT || name == nullptr || Recorder::is_inside()) return next_dlsym();
  if (cuda::is_hooked(name)) return cuda::dlsym_hooked;
  return opencl::is_hooked(name) ? opencl::dlsym_hooked : next_dlsym();
}

extern "C" [[gnu::used]] Dlopen* gputrace_choose_dlopen(const char* path, int mode) {
  static constinit Real<Dlopen> real("dlopen");
  if (path != nullptr && (mode & RTLD_NOLOAD) == 0) {
    cuda::note_dlopen(path);
    opencl::note_dlopen(path);
  }
  return real.get();
}

}  // namespace gputrace::interpose
