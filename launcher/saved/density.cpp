#include "launcher/saved/density.h"

#include "launcher/saved/table.h"

namespace gputrace {
namespace {

/// A row with no frame opens a stack, and each of the others is only a frame's number.
std::size_t memory_for_stacks(const Table& rows) {
  constexpr std::size_t frame_column = 1;
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < rows.size(); ++row)
    bytes += rows.at(row, frame_column) == 0 ? 128 : 8;
  return bytes;
}

}  // namespace

std::size_t memory_for(Section section, std::string_view message) {
  // Output may be one line over and over, and has a limit of its own.
  if (section == Section::output || section == Section::rerun_output) return message.size() / 4;
  if (section == Section::stacks) return memory_for_stacks(Table(message));
  if (section == Section::process)
    return message.size() + sizeof(RecordedProcess) * row_count_of(message);
  const bool is_small = section == Section::stack_ids ||
                        (section >= Section::clock_reads && section <= Section::overheads);
  return message.size() + (is_small ? 48 : 128) * row_count_of(message);
}

std::size_t most_memory_for(std::size_t file_size) {
  // A loop of launches takes about 20 bytes of memory for each byte of its trace.
  constexpr std::size_t for_each_byte = 64;
  constexpr std::size_t for_any_file = std::size_t{128} << 20U;
  return for_any_file + for_each_byte * file_size;
}

}  // namespace gputrace
