// A private temporary folder that is removed with its contents.
#pragma once

#include <filesystem>

namespace gputrace {

class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  static std::filesystem::path parent();
  /// Removes a folder within one, with all that is in it.
  static void remove(const std::filesystem::path& folder);

 private:
  std::filesystem::path path_;
};

}  // namespace gputrace
