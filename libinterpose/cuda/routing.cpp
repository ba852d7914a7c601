#include "libinterpose/cuda/routing.h"

#include <dlfcn.h>

#include <algorithm>

#include "libinterpose/cuda/cupti_sharing.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/invocation.h"
#include "libinterpose/loader/hooks.h"
#include "libinterpose/loader/modules.h"
#include "trace/library_code.h"

namespace gputrace::interpose::cuda {
namespace {

constexpr std::string_view driver_file = "libcuda.so";

void* hook_of(const Entry& entry, void* function) {
  return entry.meaning == Meaning::unmodelled
             ? unknown_call_hook(entry.name, function)
             : intercepting_hook(intercept, entry.name, function, &entry);
}

/// Without its version and per-thread suffixes.
std::string_view stem_of(std::string_view symbol) { return symbol.substr(0, symbol.find('_')); }

/// Whether a driver function that is not in the table may submit work, order it or wait for it.
bool may_matter(std::string_view symbol) {
  const std::string_view stem = stem_of(symbol);
  for (const Entry& entry : entries) {
    if (stem_of(entry.name) == stem)
      return entry.meaning != Meaning::overhead && entry.meaning != Meaning::ignored;
  }
  return trace::starts_with_any(stem, std::array{"cuLaunch", "cuMemcpy", "cuMemset"}) ||
         stem.ends_with("Async") || stem.ends_with("Synchronize");
}

/// Whether the library that holds `function` exports it under this name. That need not be
/// libcuda.so.1, which on WSL2 only loads the driver.
bool is_exported_as(void* function, const char* symbol) {
  const link_map* const module = module_at(reinterpret_cast<std::uintptr_t>(function));
  void* const handle =
      module != nullptr ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return handle != nullptr && real_dlsym(handle, symbol) == function;
}

std::atomic<bool> is_driver_wanted;
std::atomic<bool> is_driver_found;
std::atomic<bool> is_start_seen;

}  // namespace

bool is_hooked(std::string_view symbol) {
  if (symbol.starts_with("cupti")) return true;
  if (!symbol.starts_with("cu") || symbol.size() < 3 || symbol[2] < 'A' || symbol[2] > 'Z')
    return false;
  return entry_named(entries, symbol) != nullptr || may_matter(symbol);
}

void* hook_for(std::string_view symbol, void* function) {
  if (const Entry* const entry = entry_named(entries, symbol)) return hook_of(*entry, function);
  return is_in_driver(function) ? unknown_call_hook(symbol, function) : function;
}

void* note_dlsym(const char* symbol, void* found) {
  if (std::string_view(symbol).starts_with("cupti")) return in_attached_cupti(symbol, found);
  if (entry_named(entries, symbol) != nullptr)
    note_once(is_driver_found, trace::NoticeKind::driver_found);
  return found;
}

void* route(std::string_view name, void* function) {
  if (function == nullptr || is_own(function)) return function;
  const KeepDlerror kept;
  for (const Entry& entry : entries) {
    if (stem_of(entry.name) == stem_of(name) && is_exported_as(function, entry.name))
      return hook_of(entry, function);
  }
  return may_matter(name) ? unknown_call_hook(name, function) : function;
}

void note_dlopen(std::string_view path) {
  if (trace::base_name(path).starts_with(driver_file))
    note_once(is_driver_wanted, trace::NoticeKind::driver_wanted);
}

bool is_in_driver(const void* address) { return is_in_library(address, driver_file); }

void note_start() { is_start_seen = true; }

void check_for_unseen_start() {
  if (is_start_seen) return;
  // NVIDIA's OpenCL starts the driver for itself.
  if (!is_loaded(driver_file) || is_loaded("libnvidia-opencl.so")) return;
  if (is_driver_wanted) note_once(is_driver_found, trace::NoticeKind::driver_found);
  static constinit Real<CUresult(int*)> count_devices("cuDeviceGetCount", driver::library);
  auto* const ask = count_devices.get();
  int count = 0;
  const CUresult result = ask != nullptr ? ask(&count) : CUDA_ERROR_NOT_INITIALIZED;
  if (result == CUDA_SUCCESS || result == CUDA_ERROR_DEINITIALIZED)
    note_once(is_start_seen, trace::NoticeKind::driver_unseen);
}

}  // namespace gputrace::interpose::cuda
