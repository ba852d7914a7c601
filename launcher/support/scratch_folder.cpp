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

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gputrace
