// Where CPython keeps a thread's frames, on 64-bit machines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace gputrace::interpose::python {

using Object = const std::byte*;
inline constexpr int none = -1;

template <class Value>
Value field(Object object, int offset) {
  Value value;
  std::memcpy(static_cast<void*>(&value), object + offset,
              sizeof(decltype(value)));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

/// PyMethodDef.
struct Method {
  const char* name;
  std::uintptr_t function;
  int flags;
  const char* documentation;
};

/// Offsets in CPython's structures.
struct Layout {
  /// From the thread state to the innermost frame, in one step or two.
  int thread_frame = none;
  int then = none;
  int frame_previous = none;
  int frame_code = none;
  int code_file = none;
  int code_name = none;
  /// An object's header ends with its type.
  int object_type = 8;

  // Up to 3.12.
  /// An index, in units of `instruction_unit` bytes, or a pointer to after `code_instructions`.
  int frame_instruction = none;
  int instruction_unit = 0;
  int code_instructions = none;
  int frame_owner = none;

  // From 3.13 on.
  int code_line_table = none;
  int code_first_line = none;
};

/// For the versions that do not describe themselves. It takes what Py_GetVersion returns.
std::optional<Layout> fixed_layout(std::string_view version);

/// What every interpreter says of its code objects, through the stable ABI.
struct CodeType {
  Object type;
  Object type_of_types;
  /// Its array of PyMemberDef.
  const void* members;
};

/// Reads the _Py_DebugOffsets at the start of `runtime`. Nothing if they are not there, or do not
/// agree with `code`.
std::optional<Layout> described_layout(Object runtime, const CodeType& code);

}  // namespace gputrace::interpose::python
