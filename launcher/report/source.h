// What a finding takes from the user's source files, while they are at hand.
#pragma once

#include <string>
#include <vector>

#include "launcher/symbols/location.h"

namespace gputrace {

/// The lines from `start`, if that is shortly before, to `stop`. Empty if they cannot be read.
std::vector<std::string> excerpt_of(const Location& start, const Location& stop);

/// The path within the file's repository or, failing that, the working directory. Empty if it is in
/// neither.
std::string relative_path_of(const std::string& file);

}  // namespace gputrace
