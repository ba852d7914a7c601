// Decides which frames are the user's own code.
#pragma once

#include <string>
#include <vector>

#include "launcher/symbols/location.h"

namespace gputrace {

/// Takes a stack, innermost first, whose `function` fields are still mangled. Sets each frame's
/// flags and demangles its name.
void classify_frames(std::vector<Location>& frames);

}  // namespace gputrace
