#include "libinterpose/stack/python.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "libinterpose/loader/real.h"
#include "libinterpose/stack/key_table.h"
#include "libinterpose/stack/unwind.h"
#include "trace/library_code.h"

namespace gputrace::interpose::python {
namespace {

using Object = const std::byte*;
constexpr int none = -1;

/// Offsets in CPython's structures, on x86-64.
struct Layout {
  std::string_view version;
  /// From the thread state to the innermost frame, in one step or two.
  int thread_frame;
  int then;
  int frame_previous;
  int frame_code;
  /// An index in 3.10, and later a pointer into the code object.
  int frame_instruction;
  int frame_owner;
  int code_instructions;
  int code_file;
  int code_name;
  /// Where the characters follow an ASCII string, and any other.
  int ascii_text;
  int other_text;
};

constexpr std::array<Layout, 4> layouts{{
    {"3.10.", 24, none, 24, 32, 96, none, none, 104, 112, 48, 72},
    {"3.11.", 56, 8, 48, 32, 56, none, 184, 112, 120, 48, 72},
    {"3.12.", 56, 0, 8, 0, 56, 70, 192, 112, 120, 40, 56},
    {"3.13.", 72, none, 8, 0, 56, 70, 200, 112, 120, 40, 56},
}};
constexpr int object_type = 8;
constexpr int string_length = 16;
constexpr int string_state = 32;
constexpr int module_methods = 64;
/// The owner of the frames that mark a call from C.
constexpr char owned_by_c = 3;

struct Builtin {
  const char* name;
  Object (*define)();
};

struct Method {
  const char* name;
  std::uintptr_t function;
  int flags;
  const char* documentation;
};

struct Interpreter {
  const Layout* layout;
  const link_map* module;
  Object code_type;
  Builtin** builtins;
  Object (*thread_state)();
  int (*is_initialized)();
  int (*line_at)(Object, int);
};

Interpreter interpreter;
std::atomic<bool> is_found = false;

template <class Value>
Value field(Object object, int offset) {
  Value value;
  std::memcpy(static_cast<void*>(&value), object + offset,
              sizeof(decltype(value)));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class Pointer>
bool find(Pointer& pointer, const char* name) {
  pointer = reinterpret_cast<Pointer>(real_dlsym(RTLD_DEFAULT, name));
  dlerror();
  return pointer != nullptr;
}

/// Null while the interpreter starts, and once it has begun to shut down.
Object thread_state() {
  return interpreter.is_initialized() != 0 ? interpreter.thread_state() : nullptr;
}

std::string_view text_of(Object string, std::span<char> buffer) {
  const auto state = field<std::uint8_t>(string, string_state);
  const std::size_t width = (state >> 2U) & 7U;
  const bool is_compact = (state & 0x20U) != 0;
  const bool is_ascii = (state & 0x40U) != 0;
  const auto length = is_compact ? field<std::size_t>(string, string_length) : 0;
  Object next =
      string + (is_ascii ? interpreter.layout->ascii_text : interpreter.layout->other_text);
  std::size_t size = 0;
  for (std::size_t i = 0; i < length && size + 4 <= buffer.size(); ++i, next += width) {
    char32_t point = 0;
    std::memcpy(&point, next, std::min(width, sizeof point));
    // Python keeps a path's undecodable bytes as U+DC80 to U+DCFF.
    const bool is_byte = point < 0x80 || (point >= 0xdc80 && point <= 0xdcff);
    const unsigned extra = is_byte ? 0 : 1U + (point >= 0x800 ? 1 : 0) + (point >= 0x10000 ? 1 : 0);
    const unsigned lead = is_byte ? 0 : 0xff80U >> extra;
    buffer[size++] = static_cast<char>(lead | (point >> (6 * extra)));
    for (unsigned rest = extra; rest-- > 0;) {
      buffer[size++] = static_cast<char>(0x80U | ((point >> (6 * rest)) & 0x3fU));
    }
  }
  return {buffer.data(), size};
}

[[gnu::constructor(101)]] void find_at_start() { find_interpreter(); }

}  // namespace

const char* find_interpreter() {
  const char* (*get_version)() = nullptr;
  if (is_found) return nullptr;
  if (!find(get_version, "Py_GetVersion"))
    return find(get_version, "PyPy_GetVersion") ? "PyPy" : nullptr;
  const std::string_view version = get_version();
  const auto* const layout = std::ranges::find_if(
      layouts, [&](const Layout& known) { return version.starts_with(known.version); });
  Interpreter found{.layout = layout,
                    .module = module_at(reinterpret_cast<std::uintptr_t>(get_version))};
  // Free-threaded and reference-tracing builds lay their objects out differently.
  void* traces_references = nullptr;
  if (layout == layouts.end() || version.find("free-threading") != std::string_view::npos ||
      find(traces_references, "_Py_ForgetReference") || !find(found.code_type, "PyCode_Type") ||
      !find(found.builtins, "PyImport_Inittab") ||
      !find(found.thread_state, "PyGILState_GetThisThreadState") ||
      !find(found.is_initialized, "Py_IsInitialized") || !find(found.line_at, "PyCode_Addr2Line")) {
    return get_version();
  }
  interpreter = found;
  is_found = true;
  return nullptr;
}

bool is_interpreter(const link_map* module) { return is_found && module == interpreter.module; }

bool is_clock_function(std::uintptr_t address) {
  if (thread_state() == nullptr) return false;
  const Builtin* builtin = *interpreter.builtins;
  while (builtin->name != nullptr && std::string_view(builtin->name) != "time") ++builtin;
  if (builtin->name == nullptr) return false;
  // The module is imported during start-up, after which this only returns its definition.
  const auto* method = field<const Method*>(builtin->define(), module_methods);
  while (method->name != nullptr && method->function != address) ++method;
  constexpr std::array clocks{"time",         "perf_counter", "monotonic",
                              "process_time", "thread_time",  "clock_gettime"};
  return method->name != nullptr && trace::starts_with_any(method->name, clocks);
}

std::span<Frame> walk(std::span<Frame> frames) {
  const Layout& layout = *interpreter.layout;
  Object frame = thread_state();
  if (frame != nullptr) frame = field<Object>(frame, layout.thread_frame);
  if (frame != nullptr && layout.then != none) frame = field<Object>(frame, layout.then);
  std::size_t count = 0;
  for (; frame != nullptr && count < frames.size();
       frame = field<Object>(frame, layout.frame_previous)) {
    if (layout.frame_owner != none && field<char>(frame, layout.frame_owner) == owned_by_c)
      continue;
    const auto* const code = field<Object>(frame, layout.frame_code);
    if (code == nullptr || field<Object>(code, object_type) != interpreter.code_type) break;
    const auto instruction =
        layout.code_instructions == none
            ? std::ptrdiff_t{2} * field<int>(frame, layout.frame_instruction)
            : field<Object>(frame, layout.frame_instruction) - (code + layout.code_instructions);
    frames[count++] = {code, static_cast<int>(instruction)};
  }
  return frames.first(count);
}

std::uint64_t extend_key(std::uint64_t key, const Frame& frame) {
  const auto file = field<std::uint64_t>(frame.code, interpreter.layout->code_file);
  const auto name = field<std::uint64_t>(frame.code, interpreter.layout->code_name);
  const auto place = reinterpret_cast<std::uintptr_t>(frame.code) ^
                     (static_cast<std::uint64_t>(frame.instruction) << 47U);
  return mix(key, mix(place, file * 31 + name));
}

int line_of(const Frame& frame) { return interpreter.line_at(frame.code, frame.instruction); }

std::string_view file_of(const Frame& frame, std::span<char> buffer) {
  return text_of(field<Object>(frame.code, interpreter.layout->code_file), buffer);
}

std::string_view function_of(const Frame& frame, std::span<char> buffer) {
  return text_of(field<Object>(frame.code, interpreter.layout->code_name), buffer);
}

}  // namespace gputrace::interpose::python
