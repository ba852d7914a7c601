// What the interposer keeps for the whole process: its trace file.
#pragma once

#include <string_view>

#include "trace/writer.h"

namespace gputrace::interpose {

/// The process's raw file, created on first use. Null if it cannot be.
trace::File* trace_file();

/// Whether there is a trace folder yet. A run without the launcher makes one when it starts CUDA.
bool has_trace_folder();
/// While a part is open, children record in its folder, and markers and lists go there. An empty
/// path ends that.
void set_folder_of_part(const char* folder);
/// Null if no part is open.
const char* folder_of_part();

/// Returns a descriptor, or -1. It is safe in a signal handler, and no cancellation point.
int open_in_trace_folder(const char* name, int flags);

/// Creates an empty file in the trace folder.
void leave_marker(const char* name);

/// Adds to a file in the trace folder, in one piece. It is safe in a signal handler.
void append_to(const char* name, std::string_view bytes);

/// Returns whether the trace folder has room for a copy of one of the program's files.
bool reserve_for_copy(std::uint64_t size);

/// Whether the user has asked for ordering checks only.
bool is_order_only();

/// Whether the user has switched sampling off.
bool measures_every_kernel();

/// Notes what is known of the process by the time that it starts to use a GPU.
void describe_process(trace::Writer& writer);

/// Says once, on stderr, why there is no trace file.
void explain_missing_trace();

/// How long running work may take to end when its context or process does.
inline constexpr trace::Nanos longest_drain = 2'000'000'000;

/// Marks the process as ended. A run without the launcher says where its trace is.
void close_trace();

/// The path that this library was loaded from.
const char* own_path();

/// Writes to stderr without touching the program's stdio state, and without raising SIGPIPE.
void say(std::string_view line);

}  // namespace gputrace::interpose
