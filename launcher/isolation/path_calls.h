// The system calls that name files, and how each is led into a FileView.
#pragma once

#include "launcher/isolation/file_view.h"
#include "launcher/isolation/tracee.h"

namespace gputrace {

/// From now on, this process and all that it starts stop for their tracer at those calls, and at no
/// others. Returns false, with errno set, if that is not allowed.
bool stop_at_path_calls();

/// Changes the call's paths, or answers it. No call that would change a real file gets through.
void redirect_call(Tracee& tracee, FileView& view);

}  // namespace gputrace
