// In the traced run of `gputrace verify`, notes what is at each path before the program first
// changes it, so that later runs can be shown the same. It takes no lock and allocates nothing.
#pragma once

#include <cstdint>

namespace gputrace::interpose::verify {

inline constinit bool keeps_originals = false;

/// As for openat.
struct PathAt {
  int folder;
  const char* path;
};

enum class Change : std::uint8_t {
  /// The contents of the file, or of the one that it links to.
  write,
  /// Something new gets the name, unless it is taken.
  create,
  /// Something else gets the name.
  replace,
  remove,
};

/// `new_name` is given if the change is a rename.
void keep_original(PathAt name, Change change, PathAt new_name = {});

}  // namespace gputrace::interpose::verify
