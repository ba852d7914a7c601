// Sets up the environment in which programs load the interposer.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

namespace gputrace {

struct Recording {
  bool no_cupti = false;
  /// Nothing is sampled.
  bool every_kernel = false;
  /// Neither the program's output nor its result files are read.
  bool no_capture = false;
  /// The interposer is to give no warnings while the program runs.
  bool is_quiet = false;
  /// What is at a path is kept before the program changes it.
  bool keeps_originals = false;
  std::optional<std::chrono::nanoseconds> delay;
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::string> capture_range;
  std::optional<std::uint64_t> size_limit;
};

/// Where gputrace's libraries and its helper program are.
std::filesystem::path library_folder();

/// Changes gputrace's own environment, which the program inherits. Throws if the library is
/// missing.
void prepare_environment(const std::filesystem::path& trace_folder, const Recording& recording);

}  // namespace gputrace
