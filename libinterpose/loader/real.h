// Finds the functions that the hooks stand in front of.
#pragma once

#include <atomic>

namespace gputrace::interpose {

/// dlsym itself. RTLD_NEXT means "after this library".
void* real_dlsym(void* handle, const char* name);

/// The next definition of `name`: in the global scope, or else in `library` if that is loaded,
/// since a library that a plug-in brought along is not in the global scope. Null if there is none.
void* find_real(const char* name, const char* library = nullptr);

/// The same for a library of any name, as Python packages rename those that they bundle.
void* find_in_any_library(const char* name);

/// Whether `address` lies in this library.
bool is_own(const void* address);

/// A function behind a hook, looked up on first use.
template <class Function>
class Real {
 public:
  constexpr explicit Real(const char* name, const char* library = nullptr)
      : name_(name), library_(library) {}

  Function* get() {
    void* address = address_.load(std::memory_order_relaxed);
    if (address == nullptr) address_.store(address = find_real(name_, library_));
    return reinterpret_cast<Function*>(address);
  }

 private:
  const char* name_;
  const char* library_;
  std::atomic<void*> address_ = nullptr;
};

}  // namespace gputrace::interpose
