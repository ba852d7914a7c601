// Leads every way of reaching an OpenCL function to a hook: by linking, by dlsym and as an
// extension.
#pragma once

#include <string_view>

#include "libinterpose/recorder.h"

namespace gputrace::interpose::opencl {

bool is_hooked(std::string_view symbol);
/// dlsym, for a symbol that is hooked.
void* dlsym_hooked(void* handle, const char* symbol);

/// What to hand out when the loader has answered a request for the extension `name`.
void* route(std::string_view name, void* function, Recorder& recorder);

/// A function of the loader that the program uses, or null.
void* in_loader(const char* symbol);

/// Notes a program that looks for a loader, so that the report can say if it found none.
void note_dlopen(std::string_view path);

}  // namespace gputrace::interpose::opencl
