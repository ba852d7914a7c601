// A regular file that gputrace writes after the program has run: whole or not at all, and never
// over what the program, or anyone else, has written there meanwhile.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <optional>

namespace gputrace {

class WholeFile {
 public:
  /// Notes what is there now, and creates nothing. Throws UsageError if it could not be written.
  explicit WholeFile(const std::filesystem::path& path);

  /// `fill` writes to a descriptor and closes it, or throws std::system_error. If the file has
  /// changed, the new contents go beside it, and a std::runtime_error says where.
  void write(const std::function<void(int)>& fill, mode_t mode) const;

 private:
  [[nodiscard]] bool has_changed() const;
  void overwrite_with(const std::filesystem::path& draft) const;

  /// The path as the user gave it, and the same path with its links followed.
  std::filesystem::path name_;
  std::filesystem::path path_;
  std::optional<struct stat> before_;
};

}  // namespace gputrace
