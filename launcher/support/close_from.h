#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

namespace gputrace {

/// Closes every descriptor from `first` up, as closefrom does from glibc 2.34 on.
inline void close_from(int first) {
  std::vector<long> open;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    open.push_back(std::strtol(entry.path().filename().c_str(), nullptr, 10));
  for (const long descriptor : open) {
    if (descriptor >= first) close(static_cast<int>(descriptor));
  }
}

}  // namespace gputrace
