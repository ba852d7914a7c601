// Every environment variable and file name that the launcher and the libraries share.
#pragma once

namespace gputrace::environment {

/// The folder that receives raw files. Without it, a preloaded library makes its own.
inline constexpr const char* trace_dir = "GPUTRACE_DIR";
/// The CUPTI library to open, or `cupti_off`.
inline constexpr const char* cupti = "GPUTRACE_CUPTI";
inline constexpr const char* cupti_off = "off";
/// The library that NVTX hands its calls to.
inline constexpr const char* nvtx_tool = "NVTX_INJECTION64_PATH";

inline constexpr const char* interposer_library = "libinterpose.so";
inline constexpr const char* collector_library = "libcupti_collector.so";
/// Created in the trace folder by any process that loaded the interposer.
inline constexpr const char* loaded_marker = "loaded";

/// Starts the name of an empty file for each GPU of each process. The GPU's UUID, a dot and the
/// process id follow.
inline constexpr const char* device_prefix = "device-";
/// Holds the launcher's samples of those GPUs' state.
inline constexpr const char* conditions_file = "conditions";
/// Starts the names of the files that hold what the program printed.
inline constexpr const char* output_prefix = "output-";

}  // namespace gputrace::environment
