// Reads a code object's co_linetable, in the form that CPython has used since 3.11. Its own
// function for that may take a lock in a free-threaded build, which needs the thread attached.
#pragma once

#include <cstdint>
#include <span>

namespace gputrace::interpose::python {

/// The line of the instruction at `offset` bytes, or -1.
int line_in_table(std::span<const std::uint8_t> table, int first_line, int offset);

/// The bytes of instructions that the table describes.
int bytes_in_table(std::span<const std::uint8_t> table);

}  // namespace gputrace::interpose::python
