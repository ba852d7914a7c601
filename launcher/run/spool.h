// Keeps, in a file, the lines of one of the program's streams that may hold a claim.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "launcher/timeline/output_filter.h"

namespace gputrace {

class Spool {
 public:
  static constexpr std::size_t default_limit = std::size_t{256} << 20U;
  /// Past the limit, or on a full disk, at least this much of the end goes to a second file.
  static constexpr std::size_t tail_size = std::size_t{2} << 20U;

  explicit Spool(std::filesystem::path file, std::size_t limit = default_limit)
      : path_(std::move(file)), room_(limit) {}

  void add(std::string_view bytes);
  /// Brings the files up to date, for a report on a run that is still going.
  void save();
  /// The same, with a last line that has no newline.
  void finish();

 private:
  void append();

  std::filesystem::path path_;
  std::size_t room_;
  OutputFilter filter_;
  /// Not yet in the first file.
  std::string lines_;
  bool is_full_ = false;
};

}  // namespace gputrace
