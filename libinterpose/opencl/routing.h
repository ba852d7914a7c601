// Leads every way of reaching an OpenCL function to a hook: by linking, by dlsym and as an
// extension.
#pragma once

#include <string_view>

namespace gputrace::interpose::opencl {

/// Whether a function of this name may get a hook.
bool is_hooked(std::string_view symbol);
/// What to hand out for such a function.
void* hook_for(std::string_view symbol, void* function);

/// Notes that dlsym has found such a function.
void note_dlsym();

/// What to hand out when the loader has answered a request for the extension `name`.
void* route(std::string_view name, void* function);

/// A function of the loader that the program uses, or null.
void* in_loader(const char* symbol);

/// Notes a program that looks for a loader, so that the report can say if it found none.
void note_dlopen(std::string_view path);

}  // namespace gputrace::interpose::opencl
