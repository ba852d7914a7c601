// What findings quote of the user's source files.
#pragma once

#include <istream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "launcher/symbols/location.h"

namespace gputrace {

struct SourceFile {
  /// Within the file's repository or, failing that, the working directory. Empty if it is in
  /// neither.
  std::string relative_path;
  std::map<int, std::string> lines;
};

class Sources {
 public:
  /// An excerpt has at most this many lines.
  static constexpr int most_lines = 12;

  /// Reads files from the disk when they are first needed.
  Sources() = default;
  /// Has only these files, by path.
  explicit Sources(std::map<std::string, SourceFile> saved)
      : files_(std::move(saved)), is_saved_(true) {}

  /// For code that is in no file.
  void add(const std::string& name, std::istream& text);

  /// Empty if it cannot be read.
  [[nodiscard]] const SourceFile& file(const std::string& path) const;

  /// The lines from `start`, if that is shortly before, to `stop`. Empty if they are unknown.
  [[nodiscard]] std::vector<std::string> excerpt_of(const Location& start,
                                                    const Location& stop) const;

 private:
  mutable std::map<std::string, SourceFile> files_;
  bool is_saved_ = false;
};

}  // namespace gputrace
