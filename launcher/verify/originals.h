// Puts result files back as they were before `verify`, so that each run starts as the first did and
// only the last leaves its results.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "launcher/timeline/reruns.h"

namespace gputrace {

class Originals {
 public:
  /// It keeps its copies in `folder`.
  explicit Originals(std::filesystem::path folder);

  /// Takes charge of the result files in `output`, by the copies that the interposer made in that
  /// run's trace folder. Returns the names of those that it has no copy of.
  std::vector<std::string> adopt(std::span<const OutputStream> output,
                                 const std::filesystem::path& trace_folder);

  void put_back() const;
  /// Leaves the files as the first run did, for when no later one has succeeded.
  void put_back_first_results() const;

 private:
  /// The copies of one file. Nothing stands for a file that was not there.
  struct Copies {
    std::optional<std::filesystem::path> original;
    std::optional<std::filesystem::path> first_result;
  };

  std::filesystem::path new_copy();

  std::filesystem::path folder_;
  std::filesystem::file_time_type began_ = std::filesystem::file_time_type::clock::now();
  bool is_first_run_ = true;
  std::size_t copies_ = 0;
  std::map<std::filesystem::path, Copies> files_;
  /// Those that the program made for them.
  std::set<std::filesystem::path> new_folders_;
};

}  // namespace gputrace
