// A file that is claimed before the program runs, so that a long run is not lost to a typo, and
// written afterwards. Until then its old contents stay.
#pragma once

#include <string>
#include <string_view>

namespace gputrace {

class OutputFile {
 public:
  /// Throws UsageError if the file cannot be written, or is a saved trace, a program or a source
  /// file.
  explicit OutputFile(std::string path);
  /// Removes a file that was made here and never written.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view contents);

 private:
  std::string path_;
  int descriptor_ = -1;
  bool is_placeholder_;
};

}  // namespace gputrace
