// Where one report goes. It is checked before the program runs, so that a long run is not lost to a
// typo, and written afterwards.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "launcher/cli/whole_file.h"

namespace gputrace {

class OutputFile {
 public:
  /// Throws UsageError if the file cannot be written, or is a saved trace, a program or a source
  /// file.
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Throws std::runtime_error.
  void write(std::string_view contents) const;

 private:
  std::string path_;
  std::optional<WholeFile> file_;
  /// Open only for a pipe, a device, or the file that the program's own output goes to.
  int stream_ = -1;
};

}  // namespace gputrace
