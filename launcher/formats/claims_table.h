// The terminal's table of printed numbers.
#pragma once

#include "launcher/formats/page.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// Wrong ones come first. The others are folded into `most_rows`, if that is given.
void add_claims(Page& page, const Report& report, std::optional<std::size_t> most_rows);

/// Why numbers are unchecked, and what else there is to know or to try.
void add_claim_notes(Page& page, const Report& report, bool is_verbose);

}  // namespace gputrace
