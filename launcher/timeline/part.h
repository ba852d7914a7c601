// A part of a run that the program wants judged while it runs on: a test, or a notebook's cell.
//
// It is a folder within the trace folder. That holds the raw files of the children that were
// started in the part, and a JSON object with `pid`, `since`, `output`, and `sources` that are in
// no file: each has the `path` that Python knows it by, a `name` for the report, and its `text`.
#pragma once

#include "launcher/timeline/evidence.h"

namespace gputrace {

bool is_part(const std::filesystem::path& folder);

/// Throws std::runtime_error if it cannot be read.
Evidence read_part(const std::filesystem::path& folder);

}  // namespace gputrace
