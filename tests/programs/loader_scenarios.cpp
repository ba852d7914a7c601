// Reaches the driver without linking it, as the CUDA runtime and language bindings do.
#include <cuda.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "tests/programs/scenario.h"

#pragma weak cuCtxSynchronize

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
  void* unused = nullptr;
  reinterpret_cast<Get*>(itself)("cuLaunchHostFunc", &unused, 13000, flags, nullptr);
  time_through([&](const char* name) {
    void* function = nullptr;
    reinterpret_cast<Get*>(itself)(name, &function, 13000, flags, nullptr);
    return function;
  });
}

template <class Function>
Function* function_in(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

void* from_driver(const char* name) { return dlsym(driver(), name); }

void* newest_from_driver(const char* name) {
  void* const newer = from_driver((name + std::string("_v2")).c_str());
  return newer != nullptr ? newer : from_driver(name);
}

/// Times a kernel in the library that LIBRARY names, unless that has done so while it was loaded.
void time_in(void* library) {
  if (std::getenv("TIME_WHILE_LOADING") == nullptr) function_in<void()>(library, "time_on_host")();
}

}  // namespace

SCENARIO(by_dlsym) { time_through(newest_from_driver); }

SCENARIO(by_next_definition) {
  dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
  time_through([](const char* name) {
    void* const newer = dlsym(RTLD_NEXT, (name + std::string("_v2")).c_str());
    return newer != nullptr ? newer : dlsym(RTLD_NEXT, name);
  });
}

SCENARIO(calls_unknown_function_between_timers) {
  time_through(newest_from_driver);
  const double sum = function_in<double(int, ...)>(driver(), "cuFutureAsync")(
      18, 1.5, 1L, 2.5, 2L, 3.5, 3L, 4.5, 4L, 5.5, 5L, 6.5, 6L, 7.5, 7L, 8.5, 8L, 9.5, 9L);
  std::printf("sum %.1f\n", sum);
  time_through([](const char* name) { return newest_from_driver(name); });
}

SCENARIO(waits_for_newer_host_function) {
  static std::atomic<bool> has_run = false;
  time_through([](const char* name) {
    const auto wait = [](CUevent /*event*/) {
      function_in<CUresult(CUstream, CUhostFn, void*, unsigned)>(driver(), "cuLaunchHostFunc_v2")(
          nullptr,
          [](void* /*data*/) {
            has_run = true;
            has_run.notify_one();
          },
          nullptr, 0);
      has_run.wait(false);
      return CUDA_SUCCESS;
    };
    return std::strcmp(name, "cuEventSynchronize") == 0 ? reinterpret_cast<void*>(+wait)
                                                        : newest_from_driver(name);
  });
}

SCENARIO(copies_unseen) {
  function_in<CUresult(unsigned)>(driver(), "cuInit")(0);
  function_in<CUresult()>(driver(), "fake_private_copy")();
  function_in<CUresult()>(driver(), "cuCtxSynchronize")();
}

SCENARIO(only_loads_driver) { driver(); }

SCENARIO(starts_driver_unseen) {
  auto* const own_dlsym =
      function_in<void*(void*, const char*)>(dlopen(LIBDL_SO, RTLD_NOW), "dlsym");
  reinterpret_cast<CUresult (*)(unsigned)>(own_dlsym(driver(), "cuInit"))(0);
}

SCENARIO(opens_library) { time_in(dlopen(std::getenv("LIBRARY"), RTLD_LAZY)); }

SCENARIO(opens_library_deeply) {
  time_in(dlopen(std::getenv("LIBRARY"), RTLD_LAZY | RTLD_DEEPBIND));
}

SCENARIO(opens_library_in_namespace) {
  time_in(dlmopen(LM_ID_NEWLM, std::getenv("LIBRARY"), RTLD_LAZY));
}

SCENARIO(does_nothing) {}

SCENARIO(uses_named_pointers) {
  void* const library = dlopen("libnamed_pointers.so", RTLD_NOW | RTLD_GLOBAL);
  std::printf("status %d\n", function_in<int()>(library, "start_through_pointers")());
  std::puts(*static_cast<void**>(dlsym(library, "cuInit")) == from_driver("cuInit") ? "same"
                                                                                    : "other");
}

SCENARIO(plugin_looks_for_cupti) {
  const auto finds = function_in<bool(const char*)>(dlopen("libplugin.so", RTLD_NOW), "finds");
  std::puts(finds("cuptiGetTimestamp") && finds("cuptiSubscribe") ? "present" : "absent");
}

SCENARIO(keeps_dlerror) {
  auto* const start_driver = function_in<CUresult(unsigned)>(driver(), "cuInit");
  auto* const wait = function_in<CUresult()>(driver(), "cuCtxSynchronize");
  dlopen("libabsent.so", RTLD_NOW);
  start_driver(0);
  const char* const message = dlerror();
  wait();
  static_cast<void>(std::clock());
  std::puts(message != nullptr ? message : "lost");
  std::puts(dlerror() == nullptr ? "once" : "twice");
}

SCENARIO(by_proc_address) { time_through_proc_address(CU_GET_PROC_ADDRESS_LEGACY_STREAM); }

SCENARIO(by_per_thread_proc_address) {
  time_through_proc_address(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
}

SCENARIO(probes_global_scope) {
  const bool is_absent = dlsym(RTLD_DEFAULT, "cuInit") == nullptr && dlerror() != nullptr;
  std::puts(is_absent && &cuCtxSynchronize == nullptr ? "absent" : "present");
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
