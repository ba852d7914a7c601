// Reaches the driver without linking it, as the CUDA runtime and language bindings do.
#include <cuda.h>
#include <dlfcn.h>

#include <array>

#include "tests/programs/scenario.h"

namespace {

void* driver() { return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL); }

/// A kernel on stream 0, and the events on a stream of their own that blocks.
template <class Find>
void time_through(const Find& find) {
#define CALL(name, ...) (reinterpret_cast<decltype(name)*>(find(#name))(__VA_ARGS__))
  CUevent start = nullptr;
  CUevent stop = nullptr;
  CUstream other = nullptr;
  double length = 5;
  float ms = 0;
  std::array<void*, 1> parameters{&length};
  CALL(cuInit, 0);
  CALL(cuEventCreate, &start, 0);
  CALL(cuEventCreate, &stop, 0);
  CALL(cuStreamCreate, &other, 0);
  CALL(cuEventRecord, start, other);
  CALL(cuLaunchKernel, nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters.data(), nullptr);
  CALL(cuEventRecord, stop, other);
  CALL(cuEventSynchronize, stop);
  AT_LINE(CALL(cuEventElapsedTime, &ms, start, stop));
}

void time_through_proc_address(cuuint64_t flags) {
  using Get = decltype(cuGetProcAddress);
  void* itself = nullptr;
  reinterpret_cast<Get*>(dlsym(driver(), "cuGetProcAddress_v2"))("cuGetProcAddress", &itself, 13000,
                                                                 0, nullptr);
  time_through([&](const char* name) {
    void* function = nullptr;
    reinterpret_cast<Get*>(itself)(name, &function, 13000, flags, nullptr);
    return function;
  });
}

}  // namespace

SCENARIO(by_dlsym) {
  time_through([](const char* name) {
    void* const newer = dlsym(driver(), (name + std::string("_v2")).c_str());
    return newer != nullptr ? newer : dlsym(driver(), name);
  });
}

SCENARIO(by_proc_address) { time_through_proc_address(CU_GET_PROC_ADDRESS_LEGACY_STREAM); }

SCENARIO(by_per_thread_proc_address) {
  time_through_proc_address(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
}

SCENARIO(probes_global_scope) {
  std::puts(dlsym(RTLD_DEFAULT, "cuInit") == nullptr && dlerror() != nullptr ? "absent"
                                                                             : "present");
}

SCENARIO(reloads_plugin) {
  for (int i = 0; i < 2; ++i) {
    void* const plugin = dlopen("libplugin.so", RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(plugin, "time_wrongly"))();
    dlclose(plugin);
  }
}

SCENARIO(opens_missing_driver) {
  std::puts(dlopen("/nonexistent/libcuda.so.1", RTLD_NOW) == nullptr ? "absent" : "present");
}

SCENARIO(opens_library_by_own_rpath) {
  std::puts(dlopen("libother_interposer.so", RTLD_NOW) != nullptr ? "opened" : dlerror());
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
