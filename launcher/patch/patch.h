// Works out the edits that add the missing waits to the user's sources. It changes no file.
#pragma once

#include <span>
#include <string>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// Gives each error and warning that has waits its `edits`, or its `no_edit_because`. Returns all
/// of the edits as a unified diff, with paths from the working directory.
std::string make_patch(std::span<Finding> findings);

}  // namespace gputrace
