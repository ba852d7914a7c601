#include "launcher/verify/file_watch.h"

#include <glob.h>

#include <algorithm>
#include <fstream>
#include <regex>

namespace gputrace {
namespace {

/// Tells a file that was added to from one that was written anew.
std::size_t hash_of_end(const std::filesystem::path& path, std::uintmax_t end) {
  std::string bytes(std::min<std::uintmax_t>(end, 4096), '\0');
  std::ifstream(path, std::ios::binary)
      .seekg(static_cast<std::streamoff>(end - bytes.size()))
      .read(bytes.data(), std::ssize(bytes));
  return std::hash<std::string>()(bytes);
}

}  // namespace

FileWatch::FileWatch(std::span<const std::filesystem::path> traced, bool takes_similar) {
  static const std::regex special(R"([*?[\\])");
  static const std::regex id("[0-9a-f]*[0-9][0-9a-f]*");
  for (const std::filesystem::path& path : traced) {
    const std::string pattern = std::regex_replace(shown_name(path).native(), special, "\\$&");
    patterns_.insert(takes_similar ? std::regex_replace(pattern, id, "*") : pattern);
  }
  for (const std::filesystem::path& path : matches()) {
    std::error_code gone;
    const std::uintmax_t size = file_size(path, gone);
    before_[path] = {last_write_time(path, gone), size, hash_of_end(path, size)};
  }
}

std::vector<WrittenFile> FileWatch::changed() const {
  std::vector<WrittenFile> files;
  std::error_code gone;
  for (const std::filesystem::path& path : matches()) {
    WrittenFile file{path, 0, path};
    if (const auto known = before_.find(path); known != before_.end()) {
      const auto [modified, size, hash] = known->second;
      const std::uintmax_t new_size = file_size(path, gone);
      if (modified == last_write_time(path, gone) && size == new_size) continue;
      if (size < new_size && hash == hash_of_end(path, size))
        file.offset = static_cast<std::int64_t>(size);
    }
    files.push_back(file);
  }
  for (const auto& [path, state] : before_) {
    if (!exists(path, gone)) files.push_back({path, 0, path});
  }
  return files;
}

std::vector<std::filesystem::path> FileWatch::matches() const {
  std::vector<std::filesystem::path> paths;
  for (const std::string& pattern : patterns_) {
    glob_t found{};
    glob(pattern.c_str(), 0, nullptr, &found);
    for (const char* name : std::span(found.gl_pathv, found.gl_pathc)) {
      std::error_code error;
      if (const auto path = std::filesystem::canonical(name, error); is_regular_file(path, error))
        paths.push_back(path);
    }
    globfree(&found);
  }
  return paths;
}

}  // namespace gputrace
