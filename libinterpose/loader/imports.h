// Redirects the functions that a program or library imports to the hooks, by rewriting the slots in
// which the dynamic loader keeps their addresses.
//
// Exporting the API's names would do that too. But it would also capture variables of those names,
// which loaders such as cuew and clew have, and satisfy weak references that test for the API.
#pragma once

#include <string_view>

namespace gputrace::interpose {

/// Rewrites the slots of all that has been loaded since the last call.
void hook_new_imports();

/// What this thread loads next may be bound to libc itself, past this library's exports.
void expect_deep_binding();

/// Whether a function of this name may get a hook.
bool is_api_name(std::string_view name);

/// What to give a program in place of the `definition` that it has found for such a name.
void* hook_for(std::string_view name, void* definition);

}  // namespace gputrace::interpose
