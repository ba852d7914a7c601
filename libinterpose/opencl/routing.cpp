#include "libinterpose/opencl/routing.h"

#include <dlfcn.h>

#include "libinterpose/loader/hook_table.h"
#include "libinterpose/opencl/invocation.h"
#include "trace/library_code.h"

namespace gputrace::interpose::opencl {
namespace {

void* find(const Entry& entry) { return find_in_any_library(entry.name); }

[[gnu::noinline]] Word enter(std::size_t index, void* real, const Word* return_slot,
                             const Arguments& arguments) {
  const Entry& entry = entries[index];
  if (real == nullptr) {
    const bool returns_status = entry.error == absent && entry.meaning != Meaning::find_extension;
    return returns_status ? static_cast<Word>(CL_INVALID_OPERATION) : 0;
  }
  Invocation invocation{{real, return_slot, arguments}, entry};
  return intercept(invocation);
}

using Hooks = HookTable<entries, find, enter>;

}  // namespace

#define ROW(symbol, hook, ...) GPUTRACE_EXPORT_HOOK(Hooks, symbol, hook)
#include "libinterpose/opencl/entry_points.def"

bool is_hooked(std::string_view symbol) {
  return symbol.starts_with("cl") && Hooks::index_of(symbol) < entries.size();
}

void* dlsym_hooked(void* handle, const char* symbol) {
  static std::atomic<bool> noted;
  void* found = real_dlsym(handle, symbol);
  if (found != nullptr) found = Hooks::hand_out(Hooks::index_of(symbol), found);
  if (found != nullptr) note_once(noted, trace::NoticeKind::opencl_found);
  return found;
}

void* route(std::string_view name, void* function, Recorder& recorder) {
  if (function == nullptr) return function;
  if (is_hooked(name)) return Hooks::hand_out(Hooks::index_of(name), function);
  if (name.starts_with("clEnqueue"))
    recorder->writer.notice(trace::NoticeKind::unknown_entry_point, 0, name);
  return function;
}

void* in_loader(const char* symbol) {
  void* const found = find_in_any_library(symbol);
  dlerror();
  return found;
}

void note_dlopen(std::string_view path) {
  static std::atomic<bool> noted;
  if (trace::base_name(path).starts_with("libOpenCL.so"))
    note_once(noted, trace::NoticeKind::opencl_wanted);
}

}  // namespace gputrace::interpose::opencl
