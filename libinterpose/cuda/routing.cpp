#include "libinterpose/cuda/routing.h"

#include <dlfcn.h>

#include <utility>

#include "libinterpose/cuda/cupti_sharing.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/invocation.h"
#include "libinterpose/export.h"

#define WORDS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k

namespace gputrace::interpose::cuda {
namespace {

// An exported hook leads to the next definition, which may be another interposer's. A hook that is
// handed out leads to the function that it replaced. If they shared a target, an interposer that
// looks the driver up with dlsym would be led back to itself.
using Targets = std::array<std::atomic<void*>, entries.size()>;
Targets next_definitions;
Targets replaced_functions;

void* next_definition(std::size_t index) {
  void* next = next_definitions[index].load(std::memory_order_relaxed);
  if (next == nullptr) {
    const Entry& entry = entries[index];
    next = find_real(entry.name, entry.is_cupti() ? "libcupti.so.13" : driver::library);
    if (next == nullptr && entry.is_cupti()) next = find_real(entry.name, "libcupti.so.12");
    next_definitions[index] = next;
  }
  return next;
}

[[gnu::noinline]] CUresult enter(std::size_t index, void* real, const Word* return_slot,
                                 const std::array<Word, 11>& arguments) {
  if (real == nullptr) return CUDA_ERROR_NOT_FOUND;
  Invocation invocation{entries[index], reinterpret_cast<DriverFunction*>(real), return_slot,
                        arguments};
  return intercept(invocation);
}

template <std::size_t index>
CUresult handed_out_hook(WORDS) {
  return enter(index, replaced_functions[index], GPUTRACE_RETURN_SLOT(),
               {a, b, c, d, e, f, g, h, i, j, k});
}

template <std::size_t... indices>
constexpr auto list_hooks(std::index_sequence<indices...> /*all*/) {
  return std::array<DriverFunction*, sizeof...(indices)>{handed_out_hook<indices>...};
}

void* hand_out(std::size_t index, void* function) {
  static constexpr auto hooks = list_hooks(std::make_index_sequence<entries.size()>());
  void* first = nullptr;
  replaced_functions[index].compare_exchange_strong(first, function);
  // A second library with the same symbol is a shim, and its calls reach the driver in turn.
  if (first != nullptr && first != function) return function;
  return reinterpret_cast<void*>(hooks[index]);
}

/// Whether `symbol` is `name`, or `name` with a version or per-thread suffix.
bool is_variant(std::string_view symbol, std::string_view name) {
  return symbol.starts_with(name) && (symbol.size() == name.size() || symbol[name.size()] == '_');
}

void note_once(std::atomic<bool>& noted, trace::NoticeKind kind) {
  if (noted.exchange(true)) return;
  if (const Recorder recorder; recorder) recorder->writer.notice(kind);
}

/// The driver's own definition, whatever stands in front of it.
void* in_driver(const char* symbol) {
  static void* const handle = dlopen(driver::library, RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? real_dlsym(handle, symbol) : nullptr;
}

}  // namespace

// The assembler name keeps these apart from the declarations in cuda.h.
#define ROW(symbol, hook, ...)                                          \
  GPUTRACE_HOOK CUresult hook(WORDS) asm(symbol);                       \
  CUresult hook(WORDS) {                                                \
    constexpr std::size_t index = index_of(symbol);                     \
    return enter(index, next_definition(index), GPUTRACE_RETURN_SLOT(), \
                 {a, b, c, d, e, f, g, h, i, j, k});                    \
  }
#include "libinterpose/cuda/entry_points.def"

bool is_hooked(std::string_view symbol) {
  return symbol.starts_with("cupti") ||
         (symbol.starts_with("cu") && index_of(symbol) < entries.size());
}

void* dlsym_hooked(void* handle, const char* symbol) {
  const std::size_t index = index_of(symbol);
  static std::atomic<bool> noted;
  void* found = real_dlsym(handle, symbol);
  if (found == nullptr) return nullptr;
  if (std::string_view(symbol).starts_with("cupti") && !is_own(found))
    found = in_attached_cupti(symbol, found);
  if (index == entries.size()) return found;
  // A program that probes for CUDA must not mistake the exported hooks for a driver.
  if (is_own(found) && next_definition(index) == nullptr) return nullptr;
  if (!entries[index].is_cupti()) note_once(noted, trace::NoticeKind::driver_found);
  return is_own(found) ? found : hand_out(index, found);
}

void* route(std::string_view name, void* function, Recorder& recorder) {
  if (function == nullptr || is_own(function)) return function;
  bool is_known_name = false;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (!is_variant(entries[index].name, name)) continue;
    is_known_name = true;
    if (function == in_driver(entries[index].name) || function == next_definition(index)) {
      dlerror();  // Clears the failed look-up of a variant that this driver lacks.
      return hand_out(index, function);
    }
  }
  if (is_known_name) {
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
