// Decides whose code each frame is.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "launcher/symbols/location.h"

namespace gputrace {

/// Takes a stack, innermost first, whose `function` fields are still mangled. Sets each frame's
/// role and demangles its name. A file that matches one of `user_code` is the user's.
void classify_frames(std::vector<Location>& frames, std::span<const std::string> user_code = {});

/// Whether the glob matches the whole path, or its end from any folder on.
bool path_matches(const std::string& path, const std::string& glob);

}  // namespace gputrace
