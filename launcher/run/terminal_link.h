// Lets the program's interposer find the terminal behind a stand-in, and wait for its relay.
#pragma once

#include <filesystem>

#include "launcher/run/pseudo_terminal.h"

namespace gputrace {

/// Puts a link and a socket in the trace folder. Returns the socket, which is listening, or -1. The
/// relay closes each connection once it has passed on all that was written before.
int publish_terminal(const PseudoTerminal& terminal, const std::filesystem::path& folder);

}  // namespace gputrace
