// Leads every way of reaching a driver function to a hook: by linking, by dlsym and by
// cuGetProcAddress. nvcc's default static runtime uses only the last two.
#pragma once

#include <string_view>

#include "libinterpose/recorder.h"

namespace gputrace::interpose::cuda {

bool is_hooked(std::string_view symbol);

/// dlsym, for a symbol that is hooked.
void* dlsym_hooked(void* handle, const char* symbol);

/// What to hand out when cuGetProcAddress has answered a request for `name` with `function`.
void* route(std::string_view name, void* function, Recorder& recorder);

/// Notes a program that looks for the driver, so that the report can say if it found none.
void note_dlopen(std::string_view path);

}  // namespace gputrace::interpose::cuda
