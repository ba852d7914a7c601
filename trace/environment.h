// Every environment variable and file name that the launcher and the libraries share.
#pragma once

namespace gputrace::environment {

/// The folder that receives raw files. Without it, a preloaded library makes its own.
inline constexpr const char* trace_dir = "GPUTRACE_DIR";
/// The CUPTI library to open, or `cupti_off`.
inline constexpr const char* cupti = "GPUTRACE_CUPTI";
inline constexpr const char* cupti_off = "off";
/// The CUPTI library for a run that only reads the hardware's counters.
inline constexpr const char* counting_cupti = "GPUTRACE_COUNTING_CUPTI";
/// If it is set, nothing is sampled.
inline constexpr const char* every_kernel = "GPUTRACE_EVERY_KERNEL";
/// The most bytes of raw files that the whole run may write.
inline constexpr const char* size_limit = "GPUTRACE_MAX_TRACE_SIZE";
inline constexpr unsigned long long default_size_limit = 4ULL << 30U;
/// Two times of the trace's clock, between which calls are recorded.
inline constexpr const char* window = "GPUTRACE_WINDOW";
/// What opens and closes the recording: `cuda_profiler`, `on_request`, or `nvtx_prefix` and a
/// range's name.
inline constexpr const char* capture_range = "GPUTRACE_CAPTURE_RANGE";
inline constexpr const char* cuda_profiler = "cuda-profiler";
/// The program opens and closes parts, as the Python package does for a test or a cell.
inline constexpr const char* on_request = "on-request";
inline constexpr const char* nvtx_prefix = "nvtx:";
/// If it is set, the interposer gives no warnings of its own.
inline constexpr const char* quiet = "GPUTRACE_QUIET";
/// If it is set, the files that the program writes are listed.
inline constexpr const char* result_files = "GPUTRACE_RESULT_FILES";
/// With this value for `result_files`, the files' previous contents are kept too.
inline constexpr const char* keep_originals = "keep";
/// The library that NVTX hands its calls to.
inline constexpr const char* nvtx_tool = "NVTX_INJECTION64_PATH";
/// Without this option, a program built with a shared AddressSanitizer refuses to start after any
/// preloaded library.
inline constexpr const char* asan_options = "ASAN_OPTIONS";
inline constexpr const char* asan_allows_preload = "verify_asan_link_order=0";

inline constexpr const char* interposer_library = "libinterpose.so";
inline constexpr const char* collector_library = "libcupti_collector.so";
/// Created in the trace folder by any process that loaded the interposer.
inline constexpr const char* loaded_marker = "loaded";
/// Is there if a process could not be recorded at all, or its output could not be kept.
inline constexpr const char* loss_marker = "lost";

/// Is there if the program ran something under a gputrace of its own.
inline constexpr const char* nesting_marker = "nested";
/// Starts the name of an empty file for each process that has the real terminal as its stderr. The
/// process id follows.
inline constexpr const char* own_stderr_prefix = "terminal-";
/// Holds a trace::FolderSize.
inline constexpr const char* size_counter = "size";
/// Starts the name of an empty file for each GPU of each process. The GPU's UUID, a dot and the
/// process id follow.
inline constexpr const char* device_prefix = "device-";
/// Holds a trace::WrittenFile for each file that a process opened for writing.
inline constexpr const char* written_files = "written";
/// For `verify`: the files of trace::ScriptView, trace::PlannedPlace, trace::PlaceReport and
/// trace::LaunchReport, and the folder of trace::Original.
inline constexpr const char* script_file = "script";
inline constexpr const char* plan_file = "plan";
inline constexpr const char* place_reports = "places";
inline constexpr const char* launch_reports = "launches";
inline constexpr const char* originals_folder = "originals";
/// Describes a part, in a folder of its own within the trace folder.
inline constexpr const char* part_file = "part.json";
/// Holds the launcher's samples of those GPUs' state.
inline constexpr const char* conditions_file = "conditions";
/// Starts the names of the files that hold what the program printed.
inline constexpr const char* output_prefix = "output-";
/// Ends the name of a second such file, with the last lines of a stream that is over its limit.
inline constexpr const char* output_tail_suffix = ".tail";

}  // namespace gputrace::environment
