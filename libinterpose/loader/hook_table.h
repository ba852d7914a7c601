// The hooks for one table of entry points, and the functions that they lead to.
//
// An exported hook leads to the next definition, which may be another interposer's. A hook that is
// handed out leads to the function that it replaced. If they shared a target, an interposer that
// looks the function up with dlsym would be led back to itself.
#pragma once

#include <atomic>
#include <string_view>
#include <utility>

#include "libinterpose/export.h"
#include "libinterpose/loader/hooked_call.h"
#include "libinterpose/loader/real.h"

/// Exports a hook. The assembler name keeps it apart from the declaration in the API's header.
#define GPUTRACE_EXPORT_HOOK(Table, symbol, hook)                                     \
  GPUTRACE_HOOK Word hook(GPUTRACE_WORDS) asm(symbol);                                \
  Word hook(GPUTRACE_WORDS) {                                                         \
    constexpr std::size_t index = Table::index_of(symbol);                            \
    return Table::enter(index, Table::next_definition(index), GPUTRACE_RETURN_SLOT(), \
                        GPUTRACE_ARGUMENTS);                                          \
  }

namespace gputrace::interpose {

/// `find` looks up the next definition of an entry, and `enter_hook` takes a call.
template <const auto& entries, auto find, auto enter_hook>
class HookTable {
 public:
  static constexpr auto enter = enter_hook;

  /// The position of a symbol in `entries`, or their count.
  static constexpr std::size_t index_of(std::string_view name) {
    std::size_t index = 0;
    while (index < entries.size() && entries[index].name != name) ++index;
    return index;
  }

  static void* next_definition(std::size_t index) {
    void* next = next_definitions[index].load(std::memory_order_relaxed);
    if (next == nullptr) next_definitions[index] = next = find(entries[index]);
    return next;
  }

  /// What to give a program that has looked an entry up and `found` this.
  static void* hand_out(std::size_t index, void* found) {
    // A program that probes for the API must not mistake the exported hooks for it.
    if (is_own(found)) return next_definition(index) != nullptr ? found : nullptr;
    void* first = nullptr;
    replaced_functions[index].compare_exchange_strong(first, found);
    // A second library with the same symbol is a shim, and its calls reach the first in turn.
    if (first != nullptr && first != found) return found;
    return hook_at(index, std::make_index_sequence<entries.size()>());
  }

 private:
  template <std::size_t index>
  static Word handed_out_hook(GPUTRACE_WORDS) {
    return enter(index, replaced_functions[index], GPUTRACE_RETURN_SLOT(), GPUTRACE_ARGUMENTS);
  }

  template <std::size_t... indices>
  static void* hook_at(std::size_t index, std::index_sequence<indices...> /*all*/) {
    static constexpr std::array hooks{handed_out_hook<indices>...};
    return reinterpret_cast<void*>(hooks[index]);
  }

  static inline std::array<std::atomic<void*>, entries.size()> next_definitions;
  static inline std::array<std::atomic<void*>, entries.size()> replaced_functions;
};

}  // namespace gputrace::interpose
