#include "libinterpose/stack/python_lines.h"

namespace gputrace::interpose::python {
namespace {

// Only an entry's first byte has its top bit set. Four bits then give its form, and three its
// length in instructions, less one.
bool starts_entry(std::uint8_t byte) { return (byte & 0x80U) != 0; }
int form_of(std::uint8_t byte) { return (byte >> 3) & 15; }
int bytes_of(std::uint8_t byte) { return 2 * ((byte & 7) + 1); }

constexpr int first_one_line_form = 10;
constexpr int first_long_form = 13;
constexpr int no_location = 15;

/// Six bits to a byte, the lowest first. The result's lowest bit is its sign.
int signed_number(std::span<const std::uint8_t> bytes) {
  unsigned value = 0;
  for (unsigned i = 0; i < bytes.size() && i < 5; ++i) {
    value |= (bytes[i] & 63U) << (6 * i);
    if ((bytes[i] & 64U) == 0) break;
  }
  return static_cast<int>(value >> 1U) * ((value & 1U) != 0 ? -1 : 1);
}

}  // namespace

int line_in_table(std::span<const std::uint8_t> table, int first_line, int offset) {
  if (offset < 0) return first_line;
  int line = first_line;
  for (std::size_t at = 0; at < table.size(); ++at) {
    if (!starts_entry(table[at])) continue;
    const int form = form_of(table[at]);
    if (form >= first_one_line_form && form != no_location)
      line += form < first_long_form ? form - first_one_line_form
                                     : signed_number(table.subspan(at + 1));
    offset -= bytes_of(table[at]);
    if (offset < 0) return form == no_location ? -1 : line;
  }
  return -1;
}

int bytes_in_table(std::span<const std::uint8_t> table) {
  int bytes = 0;
  for (const std::uint8_t byte : table) bytes += starts_entry(byte) ? bytes_of(byte) : 0;
  return bytes;
}

}  // namespace gputrace::interpose::python
