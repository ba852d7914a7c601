#include "launcher/cli/whole_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <system_error>
#include <tuple>

#include "launcher/cli/options.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/timeline/result_files.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

std::optional<struct stat> status_of(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

/// A link is followed even if what it names does not exist yet. One such as /dev/fd/3 stands for an
/// open file, and stays.
fs::path followed(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && is_symlink(path, error); ++links) {
    if (canonical(absolute(path).parent_path(), error).native().starts_with("/proc/")) break;
    path = path.parent_path() / read_symlink(path, error);
  }
  return absolute(path);
}

mode_t current_umask() {
  const mode_t mask = umask(0);
  umask(mask);
  return mask;
}

/// "report.json" gets the draft "report.gputrace-Xq3v9a.json".
int make_draft(const fs::path& folder, const fs::path& name, std::string& draft) {
  constexpr std::size_t longest_part = 100;
  const std::string suffix = name.extension().native().substr(0, longest_part);
  draft =
      folder / fmt::format("{:.{}}.gputrace-XXXXXX{}", name.stem().native(), longest_part, suffix);
  return mkostemps(draft.data(), static_cast<int>(suffix.size()), O_CLOEXEC);
}

}  // namespace

WholeFile::WholeFile(const fs::path& path)
    : name_(path), path_(followed(path)), before_(status_of(path_)) {
  const bool is_writable =
      before_ ? access(path_.c_str(), W_OK) == 0
              : errno == ENOENT && access((path_.parent_path() / ".").c_str(), W_OK) == 0;
  if (!is_writable)
    throw UsageError(fmt::format("cannot write {}: {}", name_.string(), std::strerror(errno)));
}

bool WholeFile::has_changed() const {
  const auto key = [](const struct stat& status) {
    return std::tuple(status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                      status.st_ctim.tv_nsec);
  };
  const std::optional<struct stat> now = status_of(path_);
  return now && (!before_ || key(*now) != key(*before_));
}

void WholeFile::write(const std::function<void(int)>& fill, mode_t mode) const {
  std::string draft;
  int descriptor = make_draft(path_.parent_path(), path_, draft);
  // The file may be writable in a folder that is not.
  if (descriptor < 0 && before_ && errno != ENOSPC && errno != EDQUOT)
    descriptor = make_draft(ScratchFolder::parent(), path_, draft);
  try {
    if (descriptor < 0) throw std::system_error(errno, std::generic_category());
    fchmod(descriptor, mode & (before_ ? before_->st_mode : ~current_umask()));
    fill(descriptor);
    if (has_changed()) {
      throw std::runtime_error(
          fmt::format("{} was written during the run, so it is not replaced; gputrace's is in {}",
                      name_.string(), shown_name(draft).string()));
    }
    if (rename(draft.c_str(), path_.c_str()) != 0) overwrite_with(draft);
  } catch (const std::system_error& error) {
    if (descriptor >= 0) unlink(draft.c_str());
    throw std::system_error(error.code(), "cannot write " + name_.string());
  }
}

/// For a file that cannot be renamed over, such as one that is mounted into a container. Its old
/// contents stay unless there is room for the new.
void WholeFile::overwrite_with(const fs::path& draft) const {
  const int file = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) throw std::system_error(errno, std::generic_category());
  const std::uintmax_t size = file_size(draft);
  const bool lacks_room = fallocate(file, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) != 0 &&
                          (errno == ENOSPC || errno == EDQUOT);
  close(file);
  if (lacks_room) throw std::system_error(ENOSPC, std::generic_category());
  std::ofstream target(path_, std::ios::binary | std::ios::in);
  if (size > 0) target << std::ifstream(draft, std::ios::binary).rdbuf();
  if (!target.flush()) throw std::system_error(errno, std::generic_category());
  resize_file(path_, size);
  remove(draft);
}

}  // namespace gputrace
