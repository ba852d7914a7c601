#include "launcher/support/scratch_folder.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace gputrace {

std::filesystem::path ScratchFolder::parent() {
  const char* const given = std::getenv("TMPDIR");
  return std::filesystem::absolute(given != nullptr && *given != '\0' ? given : "/tmp");
}

ScratchFolder::ScratchFolder() {
  std::string name = parent() / ("gputrace-" + std::to_string(getpid()) + "-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a trace folder in " + parent().string() + " (set TMPDIR)");
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() { remove(path_); }

void ScratchFolder::remove(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return;
  // The program may have made a folder that cannot be written to.
  for (auto entry = fs::recursive_directory_iterator(folder, error); entry != end(entry);
       entry.increment(error)) {
    if (is_directory(entry->symlink_status(error)))
      permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, error);
  }
  fs::remove_all(folder, error);
}

}  // namespace gputrace
