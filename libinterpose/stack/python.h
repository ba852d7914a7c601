// Reads the calling thread's Python frames straight from CPython's structures. Its own functions
// for that allocate, and crash without the GIL, which frameworks release around GPU calls. The
// thread's own frames stand still while it is in a hook, so no lock is needed.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace gputrace::interpose::python {

/// Looks for an interpreter in the process. Returns its version if its frames cannot be read.
const char* find_interpreter();

/// The same without looking. walk() may refuse an interpreter when it first meets a running frame.
const char* unreadable_version();

/// The version of an interpreter whose frames can be read, and whose floats cannot. Or null.
const char* version_that_hides_values();

/// The interpreter's module, or null if there is none whose frames can be read.
const link_map* readable_interpreter();

/// Whether the code at `address` is one of the clocks in the `time` module.
bool is_clock_function(std::uintptr_t address);

struct Frame {
  const std::byte* code;
  /// In bytes.
  int instruction;
};

/// Fills `frames`, innermost first, and returns the part that was filled.
std::span<Frame> walk(std::span<Frame> frames);

/// Tells frames apart, even when a code object's address has been reused.
std::uint64_t extend_key(std::uint64_t key, const Frame& frame);

/// A hash of the thread's frames, or zero if it has none. Where it can, it does not read the outer
/// frames' code objects, which are rarely in the CPU's cache. So it may miss that one was replaced.
/// `last_frames` keeps where the frames lay, so that the next call can fetch them all at once. Its
/// size limits the depth.
std::uint64_t quick_key(std::span<const std::byte*> last_frames);

int line_of(const Frame& frame);
/// These write UTF-8 into `buffer`.
std::string_view file_of(const Frame& frame, std::span<char> buffer);
std::string_view function_of(const Frame& frame, std::span<char> buffer);

}  // namespace gputrace::interpose::python
