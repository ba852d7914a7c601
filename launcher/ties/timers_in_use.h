// Which of the candidates the program is taken to subtract, whether or not it prints the result.
#pragma once

#include <deque>
#include <vector>

#include "launcher/ties/tie.h"

namespace gputrace {

/// The program's own event pairs, the candidates that `ties` shows to be printed, and the pairs of
/// clock reads that look like a timer and share no site with another timer.
std::vector<const Candidate*> likely_timers(const std::deque<Discovery>& processes,
                                            const std::deque<Series>& output, const Ties& ties);

}  // namespace gputrace
