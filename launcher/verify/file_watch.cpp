#include "launcher/verify/file_watch.h"

#include <glob.h>
#include <sys/stat.h>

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

FileWatch::FileWatch(std::span<const OutputStream> traced) {
  static const std::regex special(R"([*?[\\])");
  static const std::regex id("[0-9a-f]*[0-9][0-9a-f]*");
  for (const OutputStream& stream : traced) {
    if (stream.is_a_file())
      patterns_.insert(
          std::regex_replace(std::regex_replace(stream.name, special, "\\$&"), id, "*"));
  }
  for (const std::filesystem::path& path : matches()) {
    std::error_code gone;
    const std::uintmax_t size = file_size(path, gone);
    before_[path] = {last_write_time(path, gone), size, hash_of_end(path, size)};
  }
}

void FileWatch::write_list(const std::filesystem::path& list) const {
  std::ofstream entries(list, std::ios::binary);
  for (const std::filesystem::path& path : matches()) {
    struct stat status{};
    std::error_code gone;
    stat(path.c_str(), &status);
    trace::WrittenFile file{status.st_dev, status.st_ino, 0, path.native().size()};
    if (const auto known = before_.find(path); known != before_.end()) {
      const auto [modified, size, hash] = known->second;
      const auto grown_from = static_cast<std::int64_t>(size);
      if (modified == last_write_time(path, gone) && grown_from == status.st_size) continue;
      if (grown_from < status.st_size && hash == hash_of_end(path, size)) file.offset = grown_from;
    }
    entries.write(reinterpret_cast<const char*>(&file), sizeof file) << path.native();
  }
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
