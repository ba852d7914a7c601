// gputrace's only way to signal another process.
#pragma once

#include <sys/types.h>

#include <csignal>

namespace gputrace {

/// Each does nothing unless `child` is a child of this process that has not been reaped. Only then
/// is it sure that its id, and a group with that id, are not some other process's by now.
void signal_child(pid_t child, int signal);
void signal_child(pid_t child, int signal, sigval value);
void signal_group_of_child(pid_t child, int signal);

}  // namespace gputrace
