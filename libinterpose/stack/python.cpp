#include "libinterpose/stack/python.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "libinterpose/loader/modules.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/stack/key_table.h"
#include "libinterpose/stack/python_layout.h"
#include "libinterpose/stack/python_lines.h"
#include "libinterpose/values/python_hooks.h"
#include "trace/library_code.h"

namespace gputrace::interpose::python {
namespace {

/// Offsets from an object's type field.
constexpr int type_to_size = 8;
constexpr int type_to_module_methods = 56;
/// The owner of the frames that mark a call from C.
constexpr char owned_by_c = 3;
/// From 3.14 on, a frame's reference to its code has flags in these bits.
constexpr std::uintptr_t reference_flags = 7;

struct Builtin {
  const char* name;
  Object (*define)();
};

/// All of these functions only read, so they need no GIL.
struct Interpreter {
  Layout layout;
  const link_map* module;
  Object code_type;
  Object module_definition_type;
  Builtin** builtins;
  Object (*thread_state)();
  int (*is_initialized)();
  std::ptrdiff_t (*string_length)(Object);
  char32_t (*character_at)(Object, std::ptrdiff_t);
  // Up to 3.12.
  int (*line_at)(Object, int);
  // From 3.13 on.
  int (*instruction_of)(Object);
  const std::uint8_t* (*bytes_of)(Object);
};

enum class State : std::uint8_t {
  absent,
  /// The interpreter has described its layout, which has yet to be tried on a running frame.
  untried,
  readable,
  refused,
};

constinit Interpreter interpreter{};
std::atomic<State> state = State::absent;
const char* version = nullptr;
bool hides_values = false;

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
  const std::ptrdiff_t length = interpreter.string_length(string);
  std::size_t size = 0;
  for (std::ptrdiff_t i = 0; i < length && size + 4 <= buffer.size(); ++i) {
    const char32_t point = interpreter.character_at(string, i);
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

bool has_type(Object object, Object type) {
  return object != nullptr && field<Object>(object, interpreter.layout.object_type) == type;
}

std::size_t size_of(Object object) {
  return field<std::size_t>(object, interpreter.layout.object_type + type_to_size);
}

Object executable_of(Object frame) {
  return reinterpret_cast<Object>(field<std::uintptr_t>(frame, interpreter.layout.frame_code) &
                                  ~reference_flags);
}

/// Null for a frame that the interpreter has inserted for its own use.
Object code_of(Object frame) {
  const Layout& layout = interpreter.layout;
  if (layout.frame_owner != none && field<char>(frame, layout.frame_owner) == owned_by_c)
    return nullptr;
  const Object code = executable_of(frame);
  if (!has_type(code, interpreter.code_type)) return nullptr;
  // The frame that CPython inserts under a call of __init__ has "__init__" as its file name too.
  return field<Object>(code, layout.code_file) != field<Object>(code, layout.code_name) ? code
                                                                                        : nullptr;
}

int instruction_of(Object frame, Object code) {
  const Layout& layout = interpreter.layout;
  if (layout.frame_instruction == none) return interpreter.instruction_of(frame);
  if (layout.code_instructions == none)
    return layout.instruction_unit * field<int>(frame, layout.frame_instruction);
  return static_cast<int>(field<Object>(frame, layout.frame_instruction) -
                          (code + layout.code_instructions));
}

std::span<const std::uint8_t> line_table_of(Object code) {
  const auto* const table = field<Object>(code, interpreter.layout.code_line_table);
  return {interpreter.bytes_of(table), size_of(table)};
}

/// Probes an address without faulting: rt_sigprocmask copies the mask before it rejects `how` = -1.
bool is_readable(Object object, int offset) {
  return syscall(SYS_rt_sigprocmask, -1, object + offset, nullptr, sizeof(std::uint64_t)) != -1 ||
         errno != EFAULT;
}

const Method* methods_of(std::string_view module) {
  const Builtin* builtin = *interpreter.builtins;
  while (builtin->name != nullptr && builtin->name != module) ++builtin;
  if (builtin->name == nullptr) return nullptr;
  // The module is imported during start-up, after which this only returns its definition.
  const Object definition = builtin->define();
  if (!has_type(definition, interpreter.module_definition_type)) return nullptr;
  return field<const Method*>(definition, interpreter.layout.object_type + type_to_module_methods);
}

/// Follows the frames as walk() will, but reads nothing that might fault.
State try_layout(Object frame) {
  constexpr int most_frames = 16;
  const Layout& layout = interpreter.layout;
  if (!is_readable(frame, layout.frame_previous)) return State::refused;
  // Running code always has a frame of the interpreter's under it.
  if (field<Object>(frame, layout.frame_previous) == nullptr) return State::untried;
  State outcome = State::refused;
  for (int count = 0; frame != nullptr && count < most_frames; ++count) {
    if (!is_readable(frame, layout.frame_code) || !is_readable(frame, layout.frame_previous))
      return State::refused;
    const Object executable = executable_of(frame);
    if (executable != nullptr && !is_readable(executable, layout.object_type))
      return State::refused;
    if (const Object code = code_of(frame); code != nullptr && outcome != State::readable) {
      const auto bytes = static_cast<int>(2 * size_of(code));
      // Bytecode rewriters may leave a line table of the wrong size, so one match is enough.
      if (bytes_in_table(line_table_of(code)) == bytes && instruction_of(frame, code) < bytes)
        outcome = State::readable;
    }
    frame = field<Object>(frame, layout.frame_previous);
  }
  return methods_of("time") != nullptr ? outcome : State::refused;
}

/// Null if no Python code is running on this thread, or its frames cannot be read.
Object innermost_frame() {
  const Layout& layout = interpreter.layout;
  Object frame = thread_state();
  if (frame != nullptr) frame = field<Object>(frame, layout.thread_frame);
  if (frame != nullptr && layout.then != none) frame = field<Object>(frame, layout.then);
  if (State before = state; before == State::untried && frame != nullptr)
    state.compare_exchange_strong(before, try_layout(frame));
  return state == State::readable ? frame : nullptr;
}

std::optional<Layout> find_layout() {
  if (const auto layout = fixed_layout(version)) {
    // Builds that trace references lay their objects out differently.
    void* traces_references = nullptr;
    if (find(traces_references, "_Py_ForgetReference")) return {};
    return find(interpreter.line_at, "PyCode_Addr2Line") ? layout : std::nullopt;
  }
  constexpr int members_slot = 72;
  Object runtime = nullptr;
  CodeType code{.type = interpreter.code_type};
  const void* (*slot_of)(Object, int) = nullptr;
  if (!find(runtime, "_PyRuntime") || !find(code.type_of_types, "PyType_Type") ||
      !find(slot_of, "PyType_GetSlot") || !find(interpreter.bytes_of, "PyBytes_AsString") ||
      !find(interpreter.instruction_of, "PyUnstable_InterpreterFrame_GetLasti"))
    return {};
  code.members = slot_of(code.type, members_slot);
  return described_layout(runtime, code);
}

[[gnu::constructor(101)]] void look_for_interpreter() {
  const char* (*get_version)() = nullptr;
  if (!find(get_version, "Py_GetVersion")) {
    if (!find(get_version, "PyPy_GetVersion")) return;
    version = "PyPy";
    state = State::refused;
    return;
  }
  version = get_version();
  interpreter.module = module_at(reinterpret_cast<std::uintptr_t>(get_version));
  const bool has_functions = find(interpreter.code_type, "PyCode_Type") &&
                             find(interpreter.module_definition_type, "PyModuleDef_Type") &&
                             find(interpreter.builtins, "PyImport_Inittab") &&
                             find(interpreter.thread_state, "PyGILState_GetThisThreadState") &&
                             find(interpreter.is_initialized, "Py_IsInitialized") &&
                             find(interpreter.string_length, "PyUnicode_GetLength") &&
                             find(interpreter.character_at, "PyUnicode_ReadChar");
  const auto layout = has_functions ? find_layout() : std::nullopt;
  if (!layout) {
    state = State::refused;
    return;
  }
  interpreter.layout = *layout;
  hides_values = !values::hook_python(layout->object_type);
  state = layout->code_line_table == none ? State::readable : State::untried;
}

bool has_python_library() {
  return dl_iterate_phdr(
             [](dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
               constexpr std::array names{"libpython", "libpypy"};
               return trace::starts_with_any(trace::base_name(module->dlpi_name), names) ? 1 : 0;
             },
             nullptr) != 0;
}

}  // namespace

const char* find_interpreter() {
  // A look-up clears the program's dlerror, so retry only if a Python library has been loaded.
  static std::atomic<bool> has_looked_again = false;
  if (state == State::absent && has_python_library() && !has_looked_again.exchange(true))
    look_for_interpreter();
  return unreadable_version();
}

const char* unreadable_version() { return state == State::refused ? version : nullptr; }

const char* version_that_hides_values() { return hides_values ? version : nullptr; }

const link_map* readable_interpreter() {
  const State now = state;
  return now == State::untried || now == State::readable ? interpreter.module : nullptr;
}

bool is_clock_function(std::uintptr_t address) {
  const Method* method = thread_state() != nullptr ? methods_of("time") : nullptr;
  if (method == nullptr) return false;
  while (method->name != nullptr && method->function != address) ++method;
  constexpr std::array clocks{"time",         "perf_counter", "monotonic",
                              "process_time", "thread_time",  "clock_gettime"};
  return method->name != nullptr && trace::starts_with_any(method->name, clocks);
}

std::span<Frame> walk(std::span<Frame> frames) {
  std::size_t count = 0;
  for (Object frame = innermost_frame(); frame != nullptr && count < frames.size();
       frame = field<Object>(frame, interpreter.layout.frame_previous)) {
    if (const Object code = code_of(frame)) frames[count++] = {code, instruction_of(frame, code)};
  }
  return frames.first(count);
}

std::uint64_t quick_key(std::span<Object> last_frames) {
  constexpr std::size_t frames_read_in_full = 3;
  const Layout layout = interpreter.layout;
  // Those frames may be gone, which does not matter to a prefetch.
  for (const Object frame : last_frames) {
    if (frame == nullptr) break;
    __builtin_prefetch(frame + layout.frame_code);
    __builtin_prefetch(frame + std::max(layout.frame_previous, layout.frame_instruction));
  }
  std::uint64_t key = 0;
  std::size_t depth = 0;
  for (Object frame = innermost_frame(); frame != nullptr && depth < last_frames.size();
       frame = field<Object>(frame, layout.frame_previous), ++depth) {
    last_frames[depth] = frame;
    if (depth >= frames_read_in_full && layout.frame_instruction != none) {
      const std::uint64_t instruction = field<std::uint32_t>(frame, layout.frame_instruction);
      key =
          append_mixed(key, field<std::uint64_t>(frame, layout.frame_code) ^ (instruction << 32U));
    } else if (const Object code = code_of(frame)) {
      key = extend_key(key, {code, instruction_of(frame, code)});
    }
  }
  if (depth < last_frames.size()) last_frames[depth] = nullptr;
  return key;
}

std::uint64_t extend_key(std::uint64_t key, const Frame& frame) {
  const auto file = field<std::uint64_t>(frame.code, interpreter.layout.code_file);
  const auto name = field<std::uint64_t>(frame.code, interpreter.layout.code_name);
  const auto place = reinterpret_cast<std::uintptr_t>(frame.code) ^
                     (static_cast<std::uint64_t>(frame.instruction) << 47U);
  return mix(key, mix(place, file * 31 + name));
}

int line_of(const Frame& frame) {
  const Layout& layout = interpreter.layout;
  if (layout.code_line_table == none) return interpreter.line_at(frame.code, frame.instruction);
  return line_in_table(line_table_of(frame.code), field<int>(frame.code, layout.code_first_line),
                       frame.instruction);
}

std::string_view file_of(const Frame& frame, std::span<char> buffer) {
  return text_of(field<Object>(frame.code, interpreter.layout.code_file), buffer);
}

std::string_view function_of(const Frame& frame, std::span<char> buffer) {
  return text_of(field<Object>(frame.code, interpreter.layout.code_name), buffer);
}

}  // namespace gputrace::interpose::python
