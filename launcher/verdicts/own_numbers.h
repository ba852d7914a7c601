// Removes everything but the program's own timings from the evidence.
#pragma once

#include <map>

#include "launcher/output/excerpt.h"
#include "launcher/timeline/evidence.h"

namespace gputrace {

/// The labels of the traced run's claims in its files, and what is kept beside each.
using KeptLabels = std::map<std::string, ChosenNumber>;

/// Reduces each run's result files to their claims. It runs before a report is made or a trace is
/// saved, so nothing else in those files can appear in either.
KeptLabels keep_own_numbers(Evidence& evidence);

/// Reduces a later run's files to the numbers that have those labels.
void keep_the_same(const KeptLabels& labels, std::vector<OutputStream>& output);

/// Drops the floats that the program formatted or divided, except the full values of its timings
/// and the divisions that lead to those. It comes before a trace is saved.
void keep_own_values(Evidence& evidence);

}  // namespace gputrace
