#include "libinterpose/opencl/routing.h"

#include "libinterpose/loader/hooks.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/opencl/invocation.h"
#include "trace/library_code.h"

namespace gputrace::interpose::opencl {
namespace {

Word enter(const Hook& hook, const Word* frame, const Word* registers) {
  const CallSite caller = call_site_of(frame, frame + 2);
  Invocation invocation{{hook.target, caller, arguments_of(caller, registers)},
                        *static_cast<const Entry*>(hook.subject)};
  return intercept(invocation);
}

}  // namespace

bool is_hooked(std::string_view symbol) {
  return symbol.starts_with("cl") &&
         (symbol.starts_with("clEnqueue") || entry_named(entries, symbol) != nullptr);
}

void* hook_for(std::string_view symbol, void* function) {
  // Other libraries may have helpers whose names start as the API's do.
  const bool is_api =
      entry_named(entries, symbol) != nullptr || is_in_library(function, "libOpenCL");
  return is_api ? route(symbol, function) : function;
}

void note_dlsym() {
  static std::atomic<bool> noted;
  note_once(noted, trace::NoticeKind::opencl_found);
}

void* route(std::string_view name, void* function) {
  if (function == nullptr || is_own(function) || !is_hooked(name)) return function;
  const Entry* const entry = entry_named(entries, name);
  return entry != nullptr ? intercepting_hook(enter, name, function, entry)
                          : unknown_call_hook(name, function);
}

void* in_loader(const char* symbol) { return find_in_any_library(symbol); }

void note_dlopen(std::string_view path) {
  static std::atomic<bool> noted;
  if (trace::base_name(path).starts_with("libOpenCL.so"))
    note_once(noted, trace::NoticeKind::opencl_wanted);
}

}  // namespace gputrace::interpose::opencl
