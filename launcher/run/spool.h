// Keeps the start and the end of a stream of any length.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gputrace {

class Spool {
 public:
  /// How much is kept of each end.
  static constexpr std::size_t part_size = std::size_t{2} << 20U;

  void add(std::string_view bytes);
  /// Notes that the bytes after these do not follow on.
  void skip() { has_gap_ = true; }
  void save(const std::filesystem::path& file) const;

 private:
  std::string head_;
  std::string tail_;
  bool has_gap_ = false;
};

}  // namespace gputrace
