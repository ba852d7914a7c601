#include "libinterpose/cuda/routing.h"

#include <dlfcn.h>

#include "libinterpose/cuda/cupti_sharing.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/invocation.h"
#include "libinterpose/loader/hook_table.h"

namespace gputrace::interpose::cuda {
namespace {

void* find(const Entry& entry) {
  void* const next = find_real(entry.name, entry.is_cupti() ? "libcupti.so.13" : driver::library);
  return next == nullptr && entry.is_cupti() ? find_real(entry.name, "libcupti.so.12") : next;
}

[[gnu::noinline]] Word enter(std::size_t index, void* real, const Word* return_slot,
                             const Arguments& arguments) {
  if (real == nullptr) return CUDA_ERROR_NOT_FOUND;
  Invocation invocation{{real, return_slot, arguments}, entries[index]};
  return intercept(invocation);
}

using Hooks = HookTable<entries, find, enter>;

/// Whether `symbol` is `name`, or `name` with a version or per-thread suffix.
bool is_variant(std::string_view symbol, std::string_view name) {
  return symbol.starts_with(name) && (symbol.size() == name.size() || symbol[name.size()] == '_');
}

/// The driver's own definition, whatever stands in front of it.
void* in_driver(const char* symbol) {
  static void* const handle = dlopen(driver::library, RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? real_dlsym(handle, symbol) : nullptr;
}

}  // namespace

#define ROW(symbol, hook, ...) GPUTRACE_EXPORT_HOOK(Hooks, symbol, hook)
#include "libinterpose/cuda/entry_points.def"

bool is_hooked(std::string_view symbol) {
  return symbol.starts_with("cupti") ||
         (symbol.starts_with("cu") && Hooks::index_of(symbol) < entries.size());
}

void* dlsym_hooked(void* handle, const char* symbol) {
  const std::size_t index = Hooks::index_of(symbol);
  static std::atomic<bool> noted;
  void* found = real_dlsym(handle, symbol);
  if (found == nullptr) return nullptr;
  if (std::string_view(symbol).starts_with("cupti") && !is_own(found))
    found = in_attached_cupti(symbol, found);
  if (index == entries.size()) return found;
  found = Hooks::hand_out(index, found);
  if (found != nullptr && !entries[index].is_cupti())
    note_once(noted, trace::NoticeKind::driver_found);
  return found;
}

void* route(std::string_view name, void* function, Recorder& recorder) {
  if (function == nullptr || is_own(function)) return function;
  bool must_be_seen = false;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (!is_variant(entries[index].name, name)) continue;
    must_be_seen = entries[index].meaning != Meaning::overhead;
    if (function == in_driver(entries[index].name) || function == Hooks::next_definition(index)) {
      dlerror();  // Clears the failed look-up of a variant that this driver lacks.
      return Hooks::hand_out(index, function);
    }
  }
  if (must_be_seen) {
    dlerror();
    recorder->writer.notice(trace::NoticeKind::unknown_entry_point, 0, name);
  }
  return function;
}

void note_dlopen(std::string_view path) {
  static std::atomic<bool> noted;
  if (path.substr(path.rfind('/') + 1).starts_with("libcuda.so")) {
    note_once(noted, trace::NoticeKind::driver_wanted);
  }
}

}  // namespace gputrace::interpose::cuda
