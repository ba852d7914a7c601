// A library that is opened at run time, so that gputrace starts on machines without it.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace gputrace {

/// It stays loaded. Both members throw std::runtime_error.
class Library {
 public:
  explicit Library(const char* name) : handle_(dlopen(name, RTLD_LAZY)) {
    if (handle_ == nullptr) throw std::runtime_error(std::string(name) + " could not be loaded");
  }

  /// Calls a function that returns a status.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* const function = dlsym(handle_, name);
    if (function == nullptr) throw std::runtime_error(std::string("the driver has no ") + name);
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

 private:
  void* handle_;
};

}  // namespace gputrace
