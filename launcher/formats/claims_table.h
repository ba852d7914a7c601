// The terminal's table of printed numbers.
#pragma once

#include "launcher/formats/page.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// Wrong ones come first. Unless `is_verbose`, a long table is folded.
void add_claims(Page& page, const Report& report, bool is_verbose);

}  // namespace gputrace
