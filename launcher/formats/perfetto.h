// The run as a Perfetto trace, in its TrackEvent protobuf format.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

std::string perfetto_report(const Report& report);

}  // namespace gputrace
