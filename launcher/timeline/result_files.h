// Reads the files in which a program has left its results.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "launcher/timeline/evidence.h"

namespace gputrace {

struct ResultFiles {
  /// Of what one run wrote to one file, and to all.
  static constexpr std::uintmax_t most_bytes = 16U << 20U;
  static constexpr std::uintmax_t most_bytes_in_all = 64U << 20U;

  /// In the order in which they were first opened.
  std::vector<OutputStream> files;
  std::vector<Gap> gaps;
};

/// Takes the interposer's list of written files. Only text that names a time or a rate is kept,
/// less the lines that were also `printed`.
ResultFiles read_result_files(const std::filesystem::path& list,
                              std::span<const OutputStream> printed);

}  // namespace gputrace
