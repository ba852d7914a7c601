// Finds the result files of a run that has no hooks, by looking where the traced run left its own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "launcher/timeline/reruns.h"

namespace gputrace {

class FileWatch {
 public:
  /// Make it just before the run. It watches the files in `traced`, and those whose names differ
  /// from theirs only in a date or an id.
  explicit FileWatch(std::span<const OutputStream> traced);

  /// Lists the files that have changed, as the interposer would have.
  void write_list(const std::filesystem::path& list) const;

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
