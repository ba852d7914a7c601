#include "libinterpose/loader/real.h"

#include <dlfcn.h>

#include "libinterpose/stack/unwind.h"

namespace gputrace::interpose {

void* find_real(const char* name, const char* library) {
  if (void* const next = real_dlsym(RTLD_NEXT, name)) return next;
  if (library == nullptr) return nullptr;
  static constinit Real<void*(const char*, int)> real_dlopen("dlopen");
  // The reference is kept, so that the address stays valid after the program's own dlclose.
  void* const handle = real_dlopen.get()(library, RTLD_LAZY | RTLD_NOLOAD);
  return real_dlsym(handle != nullptr ? handle : RTLD_NEXT, name);
}

bool is_own(const void* address) {
  return module_at(reinterpret_cast<std::uintptr_t>(address)) ==
         module_at(reinterpret_cast<std::uintptr_t>(&find_real));
}

}  // namespace gputrace::interpose
