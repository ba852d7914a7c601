// Sees the floats that Python formats, rounds or divides. CPython calls its own functions directly,
// so the hooks take the place of pointers in its types `float` and `str`.
#pragma once

namespace gputrace::interpose::values {

/// For an interpreter whose objects have their type at the offset `object_type`. Returns false, and
/// changes nothing, unless both types are laid out as expected.
bool hook_python(int object_type);

/// The hook on division removes itself when its allowance is spent, so that a loop of arithmetic
/// runs at full speed. This puts it back.
void watch_python_divisions();

}  // namespace gputrace::interpose::values
