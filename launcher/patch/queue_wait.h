// An OpenCL wait must name its queue, as the call that enqueued the work does.
#pragma once

#include "launcher/patch/language.h"

namespace gputrace {

/// "clFinish(queue)" or "queue.finish()", for the work of `work_line`. It is empty unless that name
/// is sure to mean the same queue on `timer_line`, which is later in the same function.
std::string wait_for_queue(const SourceCode& code, int work_line, int timer_line, bool is_python);

}  // namespace gputrace
