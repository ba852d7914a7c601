// Where `-o` saves a trace. It is checked before the program runs, and replaced whole afterwards.
#pragma once

#include <filesystem>

#include "launcher/cli/whole_file.h"
#include "launcher/timeline/evidence.h"

namespace gputrace {

/// While the program runs, a link with this suffix stands beside its trace and leads to its raw
/// files.
inline constexpr const char* running_suffix = ".running";

class TraceFile {
 public:
  /// A folder, or any path given to one rank of several, gets a file that is named for the host and
  /// the rank. Throws UsageError if the file cannot be written, or is there and is no trace.
  TraceFile(const std::string& given, const std::filesystem::path& raw_folder);
  ~TraceFile();
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void save(const Evidence& evidence) const;

 private:
  std::filesystem::path path_;
  std::optional<WholeFile> file_;
  std::filesystem::path link_;
};

}  // namespace gputrace
