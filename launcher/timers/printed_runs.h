// Connects runs to the numbers that were printed from them.
#pragma once

#include "launcher/printed/candidate.h"

namespace gputrace {

struct EventCandidate {
  Candidate candidate;
  /// One for each sample.
  std::vector<Run*> runs;
};

/// Groups the runs that gave a value by their two stacks.
std::vector<EventCandidate> find_event_candidates(std::vector<Run>& runs, const WorkSums& sums);

/// What else a program may print of the OpenCL timestamps that it has read.
std::vector<Candidate> find_untimed_candidates(const Timeline& timeline);

/// Takes one run for each of the candidate's samples.
void attach_matches(const Candidate& candidate, std::span<Run* const> runs);

/// The line on which the program printed a time of zero, as it does after a read that failed. Null
/// unless there is just one such place.
const std::string* find_printed_zero(const Output& output);

}  // namespace gputrace
