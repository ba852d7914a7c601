// Lists the regular files that the program opens for writing, since its results may be in them.
#pragma once

namespace gputrace::interpose {

/// Each part has a list of its own, and so the whole of a process's share.
void start_listing_afresh();

}  // namespace gputrace::interpose
