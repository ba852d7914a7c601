#include "launcher/cli/trace_source.h"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "launcher/analysis/analysis.h"
#include "launcher/cli/options.h"
#include "launcher/cli/trace_file.h"
#include "launcher/saved/trace_reader.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/timeline/part.h"
#include "launcher/verdicts/merge.h"
#include "launcher/verdicts/own_numbers.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

/// Looks in the environment of `pid` or, if that is the launcher, for a folder named after it.
fs::path raw_folder_of(const std::string& pid) {
  const std::string prefix = std::string(environment::trace_dir) + '=';
  std::ifstream variables("/proc/" + pid + "/environ");
  for (std::string variable; std::getline(variables, variable, '\0');) {
    if (variable.starts_with(prefix)) return variable.substr(prefix.size());
  }
  for (const auto& entry : fs::directory_iterator(ScratchFolder::parent())) {
    if (entry.path().filename().string().starts_with("gputrace-" + pid + '-')) return entry.path();
  }
  throw UsageError(
      fmt::format("{} is neither a trace nor a process that runs under gputrace", pid));
}

Report read_raw(const fs::path& folder, const ReportOptions& options) {
  Evidence evidence = is_part(folder) ? read_part(folder) : read_raw_folder(folder);
  evidence.add_user_code(options.user_code);
  keep_own_numbers(evidence);
  return judge(evidence, options.extras);
}

Report read_one(const fs::path& trace, const ReportOptions& options) {
  const fs::path running = trace.string() + running_suffix;
  return is_directory(running) ? read_raw(running, options) : report_on_trace(trace, options);
}

Report read_folder(const fs::path& folder, const ReportOptions& options) {
  if (is_part(folder) || exists(folder / environment::loaded_marker) ||
      !trace::raw_files_in(folder).empty())
    return read_raw(folder, options);
  std::set<fs::path> traces;
  for (const auto& entry : fs::directory_iterator(folder)) {
    fs::path path = entry.path();
    if (path.extension() == running_suffix && entry.is_directory()) path.replace_extension();
    if (path.extension() == trace_suffix) traces.insert(path);
  }
  if (traces.empty()) throw UsageError(folder.string() + " holds no gputrace files");
  std::vector<Report> reports;
  reports.reserve(traces.size());
  for (const fs::path& trace : traces) reports.push_back(read_one(trace, options));
  return merge_reports(std::move(reports));
}

}  // namespace

Report read_source(const std::string& operand, const ReportOptions& options) try {
  const bool is_number =
      !operand.empty() && operand.find_first_not_of("0123456789") == std::string::npos;
  if (is_number && !fs::exists(operand)) return read_raw(raw_folder_of(operand), options);
  return fs::is_directory(operand) ? read_folder(operand, options) : read_one(operand, options);
} catch (const std::bad_alloc&) {
  throw UsageError(operand + " needs more memory than there is");
} catch (const std::runtime_error& error) {
  throw UsageError(error.what());
}

}  // namespace gputrace
