#include "launcher/cli/trace_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include "launcher/cli/options.h"
#include "launcher/saved/save.h"
#include "launcher/saved/trace_reader.h"
#include "trace/rank.h"

namespace gputrace {

namespace fs = std::filesystem;

TraceFile::TraceFile(const std::string& given, const fs::path& raw_folder) : path_(given) {
  std::error_code error;
  const auto rank = trace::rank_of_this_process();
  if (rank || given.ends_with('/') || is_directory(path_, error)) {
    create_directories(path_, error);
    if (!is_directory(path_, error))
      throw UsageError(fmt::format("cannot make the folder {}", given));
    path_ /= fmt::format("{}-{}{}{}", host_name(), rank ? "rank" : "pid",
                         rank ? rank->number : getpid(), trace_suffix);
  }
  if (is_symlink(path_, error)) path_ = weakly_canonical(path_, error);
  if (exists(path_, error) && !is_trace(path_) &&
      !(is_regular_file(path_, error) && is_empty(path_, error))) {
    throw UsageError(
        fmt::format("{} exists and is not a trace, so it is not overwritten", path_.string()));
  }
  file_.emplace(path_);

  // A launcher that was killed leaves its link behind.
  const fs::path link = path_.string() + running_suffix;
  if (read_symlink(link, error).filename().string().starts_with("gputrace-")) remove(link, error);
  create_directory_symlink(raw_folder, link, error);
  if (!error) link_ = link;
}

TraceFile::~TraceFile() {
  if (!link_.empty()) unlink(link_.c_str());
}

void TraceFile::save(const Evidence& evidence) const {
  if (file_) file_->write([&](int draft) { save_trace(evidence, draft); }, S_IRUSR | S_IWUSR);
}

}  // namespace gputrace
