#include "libinterpose/loader/real.h"

#include <dlfcn.h>

#include <pthread.h>

#include <climits>
#include <cstdlib>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "libinterpose/loader/modules.h"
#include "libinterpose/machine/machine.h"
#include "trace/library_code.h"

namespace gputrace::interpose {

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

/// The first call delivers a message, and the second frees it.
void clear_dlerror() {
  if (dlerror() != nullptr) dlerror();
}

/// Before 2.34, glibc keeps a thread's dlerror state under a pthread key. To find the key, clear
/// each in turn, and see whether a failed look-up sets it again.
std::intptr_t find_dlerror_key() {
  const auto fail = [] { return dlvsym(RTLD_NEXT, "gputrace_has_no_such_symbol", ""); };
  fail();
  for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; ++key) {
    void* const value = pthread_getspecific(key);
    if (value == nullptr) continue;
    pthread_setspecific(key, nullptr);
    fail();
    const bool is_back = pthread_getspecific(key) != nullptr;
    pthread_setspecific(key, value);
    if (is_back) return key;
  }
  return -1;
}

/// Replaces glibc's pointer to this thread's dlerror state.
void* exchange_dlerror_state(void* state) {
  constexpr std::intptr_t unknown = 1;
  /// The pointer's offset from errno. The offset is the same in every thread.
  static constinit std::atomic<std::intptr_t> distance = unknown;
  static constinit std::atomic<std::intptr_t> key = -1;
  const auto base = reinterpret_cast<std::intptr_t>(&errno);
  if (distance == unknown) {
    distance = 0;  // An allocator that the look-up calls may come here again.
    if (void* const found = dlvsym(RTLD_NEXT, "__libc_dlerror_result", "GLIBC_PRIVATE")) {
      distance = reinterpret_cast<std::intptr_t>(found) - base;
    } else {
      key = find_dlerror_key();
      clear_dlerror();
    }
  }
  if (distance != 0) return std::exchange(*reinterpret_cast<void**>(base + distance), state);
  if (key < 0) return nullptr;
  void* const old = pthread_getspecific(static_cast<pthread_key_t>(key));
  pthread_setspecific(static_cast<pthread_key_t>(key), state);
  return old;
}

/// The look-up itself clears dlerror, so it is made before the program runs.
[[gnu::constructor(101)]] void find_dlerror_state() { const KeepDlerror kept; }

}  // namespace

KeepDlerror::KeepDlerror() : saved_(exchange_dlerror_state(nullptr)) {}

KeepDlerror::~KeepDlerror() {
  clear_dlerror();
  // Only an old glibc leaves a state without a message.
  std::free(exchange_dlerror_state(saved_));
  errno = errno_;
}

Dlsym* next_dlsym() {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlvsym(RTLD_NEXT, "dlsym", machine::first_glibc);
  return reinterpret_cast<Dlsym*>(next.load());
}

[[gnu::noinline]] void* real_dlsym(void* handle, const char* name) {
  // The volatile result prevents a tail call, which could make the program look like the caller.
  void* const volatile found = next_dlsym()(handle, name);
  return found;
}

void* dlsym_as(const void* caller, void* handle, const char* name) {
  if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) return real_dlsym(handle, name);
  const std::span code = place(caller).code;
  if (code.empty()) return real_dlsym(handle, name);
  return machine::call_from(code.data(), code.size(), next_dlsym(), handle, name);
}

void* find_real(const char* name, const char* library) {
  const KeepDlerror kept;
  // For libc's functions, skip is_code: it takes a lock that may be held in the child of a fork.
  void* const next = real_dlsym(RTLD_NEXT, name);
  if (is_in_c_library(next) || is_code(next)) return next;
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

bool is_loaded(std::string_view name) {
  const auto has_name = [](dl_phdr_info* module, std::size_t /*size*/, void* wanted) {
    const std::string_view file = trace::base_name(module->dlpi_name);
    return file.starts_with(*static_cast<std::string_view*>(wanted)) ? 1 : 0;
  };
  return dl_iterate_phdr(has_name, &name) != 0;
}

bool is_in_c_library(const void* address) {
  const link_map* const module = module_at(reinterpret_cast<std::uintptr_t>(address));
  return module != nullptr && trace::is_c_library(module->l_name);
}

}  // namespace gputrace::interpose
