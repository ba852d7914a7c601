// Function pointers that wrap other functions. Each is made when the program first obtains a
// function's address, and forwards to that address, so no API's names need be exported.
#pragma once

#include <sys/types.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "libinterpose/loader/hooked_call.h"

namespace gputrace::interpose {

struct Hook {
  // The assembly code depends on the offsets of the first four fields.
  std::atomic<void (*)()> routine;
  void* handler;

  void* target;
  /// Extra data for the handler.
  const void* subject;
  std::array<char, 64> name;
  /// The process that has put the name in its trace.
  std::atomic<pid_t> noted_by;
};

/// Makes the call itself, so the function must take only integers and pointers. `frame` is the
/// routine's frame pointer.
using Interceptor = Word(const Hook& hook, const Word* frame, const Word* registers);
/// Returns the function to jump to, with registers and stack as the caller left them. So that
/// function may have any signature.
using Chooser = void*(Hook& hook);

// These give the same pointer for the same arguments. If no hook is left they give `target`, and
// the trace says so.
void* intercepting_hook(Interceptor* handler, std::string_view name, void* target,
                        const void* subject);
void* passing_hook(Chooser* handler, std::string_view name, void* target, const void* subject);
/// For a function whose signature and effect are not known. It notes each call and passes it on.
void* unknown_call_hook(std::string_view name, void* target);

void note_not_hooked(std::string_view name);

template <class Words = Arguments>
Words arguments_of(const CallSite& caller, const Word* registers) {
  Words all;
  std::ranges::copy_n(registers, machine::argument_registers, all.begin());
  std::ranges::copy_n(caller.base + 1, all.size() - machine::argument_registers,
                      all.begin() + machine::argument_registers);
  return all;
}

/// The row of a table of entry points that has this name, or null.
constexpr auto* entry_named(const auto& entries, std::string_view name) {
  const auto* const found =
      std::ranges::find_if(entries, [&](const auto& entry) { return entry.name == name; });
  return found != entries.end() ? found : nullptr;
}

}  // namespace gputrace::interpose
