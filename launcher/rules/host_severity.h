// What the rules for host timers share.
#pragma once

#include "launcher/rules/rule.h"

namespace gputrace {

/// For a run whose number is wrong: an error if it was printed, a warning if nothing of its timer
/// was, and a note if the program left this run out, as it would a warm-up.
Severity severity_when_wrong(const Run& run);

/// Whether `error_ms` is a mismatch both in the run itself and in the number that it went into.
bool is_mismatched(const HostFacts& host, double (*error_ms)(const HostError&),
                   double HostError::* truth);

/// Whether the printed label holds one of these words.
bool is_labelled(const Run& run, std::initializer_list<std::string_view> stems);

}  // namespace gputrace
