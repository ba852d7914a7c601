// Leads every way of reaching a driver function to a hook: by linking, by dlsym and by
// cuGetProcAddress. nvcc's default static runtime uses only the last two.
#pragma once

#include <string_view>

namespace gputrace::interpose::cuda {

/// Whether a function of this name may get a hook.
bool is_hooked(std::string_view symbol);
/// What to hand out for such a function.
void* hook_for(std::string_view symbol, void* function);

/// Notes that dlsym has `found` such a function, and returns the one that the program is to use.
void* note_dlsym(const char* symbol, void* found);

/// What to hand out when cuGetProcAddress has answered a request for `name` with `function`.
void* route(std::string_view name, void* function);

/// Notes a program that looks for the driver, so that the report can say if it found none.
void note_dlopen(std::string_view path);

bool is_in_driver(const void* address);

/// A hook has seen cuInit.
void note_start();
/// At exit, asks the driver whether it was started by a way that has no hook.
void check_for_unseen_start();

}  // namespace gputrace::interpose::cuda
