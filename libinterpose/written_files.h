// Lists the regular files that the program opens for writing, since its results may be in them.
#pragma once

namespace gputrace::interpose {

/// Resets the process's count of listed files, since each recorded part has a list of its own.
void start_listing_afresh();

}  // namespace gputrace::interpose
