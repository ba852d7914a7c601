// Findings and gaps, as the terminal shows them.
#pragma once

#include "launcher/formats/page.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

fmt::text_style style_of(Severity severity);

/// A block for each finding that is at least this severe.
void add_findings(Page& page, const Report& report, Severity least);
/// The first few notes, without their details.
void add_brief_notes(Page& page, const Report& report);
void add_gaps(Page& page, const Report& report);

}  // namespace gputrace
