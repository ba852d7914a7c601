// Finds the gaps that a process's records show.
#pragma once

#include <vector>

#include "launcher/timeline/timeline.h"

namespace gputrace {

std::vector<Gap> find_gaps(const RecordedProcess& recorded, const Timeline& timeline);

}  // namespace gputrace
