#include "libinterpose/loader/real.h"

#include <dlfcn.h>

#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "libinterpose/stack/unwind.h"
#include "trace/library_code.h"

// Calls `function` so that it returns through the `ret` instruction at `bounce`, and so takes the
// library that holds it for its caller. A shadow stack would forbid that, and gets a plain call.
asm(R"(
  .pushsection .text
  .type gputrace_call_from, @function
gputrace_call_from:
  xor %eax, %eax
  rdsspq %rax
  test %rax, %rax
  jnz 1f
  lea 2f(%rip), %rax
  push %rax
  push %rcx
1:
  jmp *%rdx
2:
  ret
  .popsection
)");

namespace gputrace::interpose {

extern "C" [[gnu::visibility("hidden")]] void* gputrace_call_from(void* handle, const char* name,
                                                                  Dlsym* function,
                                                                  const void* bounce);

namespace {

/// The reference is kept, so that addresses stay valid after the program's own dlclose.
void* open_if_loaded(const char* library) {
  static constinit Real<void*(const char*, int)> real_dlopen("dlopen");
  return real_dlopen.get()(library, RTLD_LAZY | RTLD_NOLOAD);
}

struct Placement {
  const char* address;
  bool is_code = false;
  /// Some code of the library that holds the address.
  std::span<const char> code;
};

Placement place(const void* address) {
  Placement found{static_cast<const char*>(address)};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
        Placement own{static_cast<Placement*>(result)->address};
        bool is_here = false;
        for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          const Elf64_Addr start = module->dlpi_addr + segment.p_vaddr;
          const bool holds = reinterpret_cast<Elf64_Addr>(own.address) - start < segment.p_memsz;
          is_here = is_here || holds;
          if ((segment.p_flags & PF_X) == 0) continue;
          own.is_code = own.is_code || holds;
          if ((segment.p_flags & PF_R) != 0)
            own.code = {reinterpret_cast<const char*>(start), segment.p_filesz};
        }
        if (is_here) *static_cast<Placement*>(result) = own;
        return is_here ? 1 : 0;
      },
      &found);
  return found;
}

/// glibc's pointer to this thread's dlerror state, or null. Its distance from errno is the same in
/// every thread.
void** dlerror_state() {
  constexpr std::intptr_t unknown = 1;
  static constinit std::atomic<std::intptr_t> distance = unknown;
  const auto base = reinterpret_cast<std::intptr_t>(&errno);
  if (distance == unknown) {
    void* const state = dlvsym(RTLD_NEXT, "__libc_dlerror_result", "GLIBC_PRIVATE");
    distance = state != nullptr ? reinterpret_cast<std::intptr_t>(state) - base : 0;
  }
  return distance != 0 ? reinterpret_cast<void**>(base + distance) : nullptr;
}

/// The look-up itself clears dlerror, so it is made before the program runs.
[[gnu::constructor(101)]] void find_dlerror_state() { const KeepDlerror kept; }

}  // namespace

KeepDlerror::KeepDlerror() {
  if (void** const state = dlerror_state()) saved_ = std::exchange(*state, nullptr);
}

KeepDlerror::~KeepDlerror() {
  // The first call delivers a message, and the second frees it.
  if (dlerror() != nullptr) dlerror();
  if (void** const state = dlerror_state()) *state = saved_;
  errno = errno_;
}

Dlsym* next_dlsym() {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  return reinterpret_cast<Dlsym*>(next.load());
}

[[gnu::noinline]] void* real_dlsym(void* handle, const char* name) {
  // The volatile result prevents a tail call, which could make the program look like the caller.
  void* const volatile found = next_dlsym()(handle, name);
  return found;
}

void* dlsym_as(const void* caller, void* handle, const char* name) {
  constexpr int ret = 0xc3;
  if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) return real_dlsym(handle, name);
  const std::span code = place(caller).code;
  const void* const bounce = code.empty() ? nullptr : std::memchr(code.data(), ret, code.size());
  if (bounce == nullptr) return real_dlsym(handle, name);
  void* const volatile found = gputrace_call_from(handle, name, next_dlsym(), bounce);
  return found;
}

void* find_real(const char* name, const char* library) {
  const KeepDlerror kept;
  // The first test spares libc's functions a lock that the child of a fork may find taken.
  void* const next = real_dlsym(RTLD_NEXT, name);
  if (is_in_library(next, "libc.so") || is_code(next)) return next;
  void* const handle = library != nullptr ? open_if_loaded(library) : nullptr;
  return handle != nullptr ? real_dlsym(handle, name) : nullptr;
}

void* find_in_any_library(const char* name) {
  if (void* const next = find_real(name)) return next;
  const KeepDlerror kept;
  std::vector<std::string> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(module->dlpi_name);
        return 0;
      },
      &libraries);
  for (const std::string& library : libraries) {
    void* const handle = open_if_loaded(library.c_str());
    if (handle == nullptr) continue;
    if (void* const found = real_dlsym(handle, name); is_code(found)) return found;
    dlclose(handle);
  }
  return nullptr;
}

bool is_own(const void* address) {
  return module_at(reinterpret_cast<std::uintptr_t>(address)) ==
         module_at(reinterpret_cast<std::uintptr_t>(&find_real));
}

bool is_code(const void* address) { return address != nullptr && place(address).is_code; }

bool is_in_library(const void* address, std::string_view name) {
  const link_map* const module = module_at(reinterpret_cast<std::uintptr_t>(address));
  return module != nullptr && trace::base_name(module->l_name).starts_with(name);
}

}  // namespace gputrace::interpose
