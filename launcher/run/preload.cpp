#include "launcher/run/preload.h"

#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "trace/environment.h"

namespace gputrace {
namespace {

/// Adds an entry to a colon-separated list. The user's own entries keep their precedence.
void add_to(const char* variable, const std::string& entry, bool first) {
  const char* const given = std::getenv(variable);
  const std::string old = given != nullptr ? given : "";
  if (old.find(entry) != std::string::npos) return;
  const std::string joined = first ? entry + ':' + old : old + ':' + entry;
  setenv(variable, (old.empty() ? entry : joined).c_str(), 1);
}

/// An outer gputrace's library may be of another build, and its settings are not this run's.
void leave_outer_gputrace() {
  const char* const preload = std::getenv("LD_PRELOAD");
  if (preload == nullptr || std::getenv(environment::trace_dir) == nullptr) return;
  const auto is_interposer = [](const std::string& path) {
    return std::filesystem::path(path).filename() == environment::interposer_library;
  };
  std::vector<std::string> libraries;
  boost::split(libraries, preload, boost::is_any_of(": "));
  if (std::erase_if(libraries, is_interposer) == 0) return;
  setenv("LD_PRELOAD", boost::join(libraries, ":").c_str(), 1);
  for (const char* name : {environment::window, environment::capture_range, environment::quiet})
    unsetenv(name);
  if (const char* const tool = std::getenv(environment::nvtx_tool);
      tool != nullptr && is_interposer(tool))
    unsetenv(environment::nvtx_tool);
}

}  // namespace

std::filesystem::path library_folder() {
  const auto root = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  // `pip install --target` drops a wheel's lib folder, so the Python package holds a copy.
  const auto copy = root / "gputrace" / "lib";
  return !exists(root / "lib" / environment::interposer_library) && exists(copy) ? copy
                                                                                 : root / "lib";
}

void prepare_environment(const std::filesystem::path& trace_folder, const Recording& recording) {
  const auto folder = library_folder();
  const std::string library = folder / environment::interposer_library;
  if (!std::filesystem::exists(library)) {
    throw std::runtime_error(library + " is missing: keep gputrace's bin and lib folders together");
  }
  if (library.find(':') != std::string::npos) {
    throw std::runtime_error("cannot preload " + library + ": move gputrace to a path without ':'");
  }
  leave_outer_gputrace();
  if (library.find(' ') == std::string::npos) {
    add_to("LD_PRELOAD", library, false);
  } else {  // LD_PRELOAD is split at spaces.
    add_to("LD_PRELOAD", environment::interposer_library, false);
    add_to("LD_LIBRARY_PATH", folder, false);
  }
  add_to(environment::asan_options, environment::asan_allows_preload, true);
  setenv(environment::nvtx_tool, library.c_str(), 0);
  setenv(environment::trace_dir, trace_folder.c_str(), 1);
  if (recording.no_cupti) setenv(environment::cupti, environment::cupti_off, 1);
  if (recording.every_kernel) setenv(environment::every_kernel, "1", 1);
  if (recording.no_capture) {
    unsetenv(environment::result_files);
  } else {
    setenv(environment::result_files, recording.keeps_originals ? environment::keep_originals : "1",
           1);
  }
  if (recording.is_quiet) setenv(environment::quiet, "1", 1);
  if (recording.capture_range)
    setenv(environment::capture_range, recording.capture_range->c_str(), 1);
  if (recording.size_limit)
    setenv(environment::size_limit, std::to_string(*recording.size_limit).c_str(), 1);
  if (recording.delay || recording.duration) {
    using namespace std::chrono;
    const nanoseconds opens = steady_clock::now().time_since_epoch() + recording.delay.value_or(0s);
    const nanoseconds closes =
        recording.duration ? opens + *recording.duration : nanoseconds::max();
    setenv(environment::window,
           (std::to_string(opens.count()) + ' ' + std::to_string(closes.count())).c_str(), 1);
  }
}

}  // namespace gputrace
