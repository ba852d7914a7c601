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

/// A regular file that a run opened for writing.
struct WrittenFile {
  std::filesystem::path path;
  /// Where the run's own bytes start.
  std::int64_t offset = 0;
  /// Where it is now. That is not `path` if the run was isolated.
  std::filesystem::path stored_at;
};

/// The files in the interposer's list that still exist, each under its last name.
std::vector<WrittenFile> read_written_list(const std::filesystem::path& raw_folder,
                                           std::vector<Gap>& gaps);

/// Whether the file lies where tools keep their caches: in a hidden folder, or among packages.
bool is_a_cache(const std::filesystem::path& path);

/// Relative to the working directory, if it lies within.
std::filesystem::path shown_name(const std::filesystem::path& path);

/// Only text that names a time or a rate is kept, less the lines that were also `printed`.
ResultFiles read_result_files(std::span<const WrittenFile> written,
                              std::span<const OutputStream> printed);

}  // namespace gputrace
