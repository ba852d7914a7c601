// Finds which of the files that the traced run wrote have really changed during a later run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "launcher/timeline/result_files.h"

namespace gputrace {

class FileWatch {
 public:
  /// Make it just before the run. With `takes_similar`, it also watches the files whose names
  /// differ from those in `traced` only in a date or an id.
  FileWatch(std::span<const std::filesystem::path> traced, bool takes_similar);

  /// One that has been removed is among them.
  [[nodiscard]] std::vector<WrittenFile> changed() const;

 private:
  struct State {
    std::filesystem::file_time_type modified;
    std::uintmax_t size;
    std::size_t hash;
  };

  [[nodiscard]] std::vector<std::filesystem::path> matches() const;

  std::set<std::string> patterns_;
  std::map<std::filesystem::path, State> before_;
};

}  // namespace gputrace
