// Takes all but the program's own timings out of the evidence.
#pragma once

#include <map>

#include "launcher/output/excerpt.h"
#include "launcher/timeline/evidence.h"

namespace gputrace {

/// The labels of the traced run's claims in its files, and what is kept beside each.
using KeptLabels = std::map<std::string, ChosenNumber>;

/// Cuts each run's result files down to their claims. It comes before a report is made or a trace
/// is saved, so nothing else in those files can reach either.
KeptLabels keep_own_numbers(Evidence& evidence);

/// Cuts a later run's files down to the numbers that have those labels.
void keep_the_same(const KeptLabels& labels, std::vector<OutputStream>& output);

/// Drops the floats that the program formatted or divided, except the full values of its timings
/// and the divisions that lead to those. It comes before a trace is saved.
void keep_own_values(Evidence& evidence);

}  // namespace gputrace
