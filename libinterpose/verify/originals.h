// Under `gputrace verify`, copies each file before the program first changes it, so that every run
// can start from the same files. It takes no lock and allocates nothing.
#pragma once

namespace gputrace::interpose::verify {

inline constinit bool keeps_originals = false;

/// `path` is relative to `folder`, as for openat. See trace::Original for `is_leaving`.
void keep_original(int folder, const char* path, bool is_leaving);

}  // namespace gputrace::interpose::verify
