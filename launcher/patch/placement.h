// Chooses where in the sources one missing wait is to be written.
#pragma once

#include "launcher/patch/source_tree.h"

namespace gputrace {

struct Placement {
  std::filesystem::path file;
  /// The file's text, which the tree owns.
  std::string_view source;
  Splices splices;
};

/// It tries the timer's own line, then the helpers between that and the clock, and last the end of
/// the timed code.
Placement place_wait(const WaitPlace& place, SourceTree& tree);

}  // namespace gputrace
