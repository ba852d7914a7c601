#include "libinterpose/loader/real.h"

#include <dlfcn.h>

#include <string>
#include <vector>

#include "libinterpose/stack/unwind.h"

namespace gputrace::interpose {
namespace {

/// The reference is kept, so that addresses stay valid after the program's own dlclose.
void* open_if_loaded(const char* library) {
  static constinit Real<void*(const char*, int)> real_dlopen("dlopen");
  return real_dlopen.get()(library, RTLD_LAZY | RTLD_NOLOAD);
}

}  // namespace

void* find_real(const char* name, const char* library) {
  if (void* const next = real_dlsym(RTLD_NEXT, name)) return next;
  if (library == nullptr) return nullptr;
  void* const handle = open_if_loaded(library);
  return real_dlsym(handle != nullptr ? handle : RTLD_NEXT, name);
}

void* find_in_any_library(const char* name) {
  if (void* const next = find_real(name)) return next;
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
    if (void* const found = real_dlsym(handle, name); found != nullptr && !is_own(found))
      return found;
    dlclose(handle);
  }
  return find_real(name);  // For dlerror's message.
}

bool is_own(const void* address) {
  return module_at(reinterpret_cast<std::uintptr_t>(address)) ==
         module_at(reinterpret_cast<std::uintptr_t>(&find_real));
}

}  // namespace gputrace::interpose
