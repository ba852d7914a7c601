// Finds the real functions that the hooks wrap.
#pragma once

#include <atomic>
#include <cerrno>
#include <string_view>

namespace gputrace::interpose {

/// While it lives, calls of the dynamic loader leave the program's dlerror and errno as they are.
/// That includes a message which the program has already been given.
class KeepDlerror {
 public:
  KeepDlerror();
  ~KeepDlerror();
  KeepDlerror(const KeepDlerror&) = delete;
  KeepDlerror& operator=(const KeepDlerror&) = delete;

 private:
  int errno_ = errno;
  void* saved_ = nullptr;
};

using Dlsym = void*(void*, const char*);
Dlsym* next_dlsym();

/// dlsym itself. RTLD_NEXT means "after this library".
void* real_dlsym(void* handle, const char* name);

/// dlsym as the library that holds the address `caller` would get it.
void* dlsym_as(const void* caller, void* handle, const char* name);

/// The next function called `name`: in the global scope, or else in `library` if that is loaded,
/// since a library that a plug-in brought along is not in the global scope. Null if there is none.
void* find_real(const char* name, const char* library = nullptr);

/// The same for a library of any name, as Python packages rename those that they bundle.
void* find_in_any_library(const char* name);

/// Whether `address` lies in this library.
bool is_own(const void* address);
/// Tells a function from a variable.
bool is_code(const void* address);
/// Whether `address` lies in a library whose file name starts with `name`.
bool is_in_library(const void* address, std::string_view name);
bool is_in_c_library(const void* address);
/// Whether there is such a library.
bool is_loaded(std::string_view name);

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
