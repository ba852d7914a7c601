#include "launcher/verify/runner.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <optional>

#include "launcher/run/capture.h"
#include "launcher/run/monitor.h"
#include "launcher/run/spool.h"
#include "launcher/timeline/result_files.h"
#include "launcher/verify/file_watch.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<int, const char*>, 2> printed_streams{
    {{STDOUT_FILENO, "stdout"}, {STDERR_FILENO, "stderr"}}};

Redirections into_files(const fs::path& folder) {
  Redirections redirections;
  for (const auto& [descriptor, name] : printed_streams) {
    redirections[descriptor] =
        open((folder / name).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (redirections[descriptor] < 0)
      throw std::system_error(errno, std::generic_category(), "cannot write to " + folder.string());
  }
  return redirections;
}

/// Up to the limit that the traced run's output has.
OutputStream read_printed(const fs::path& folder, const char* name) {
  OutputStream stream{name};
  OutputFilter filter;
  std::ifstream file(folder / name, std::ios::binary);
  std::string bytes(std::size_t{1} << 20U, '\0');
  while (file.read(bytes.data(), std::ssize(bytes)).gcount() > 0 &&
         stream.text.size() < Spool::default_limit)
    filter.add({bytes.data(), static_cast<std::size_t>(file.gcount())}, stream.text);
  filter.finish(stream.text);
  return stream;
}

}  // namespace

Runner::Runner(std::vector<std::string> command, Recording recording, const fs::path& folder)
    : command_(std::move(command)),
      recording_(std::move(recording)),
      folder_(folder),
      rerun_folder_(folder / "rerun"),
      input_(folder / "input"),
      originals_(folder / "results") {
  // Only the session's own terminal stops a program that reads it.
  if (isatty(STDIN_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) < 0) throw NeedsTerminal();
  for (char** entry = environ; *entry != nullptr; ++entry) environment_.emplace_back(*entry);
  recording_.keeps_originals = true;
}

void Runner::restore_environment() const {
  clearenv();
  for (const std::string& entry : environment_) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos)
      setenv(entry.substr(0, equals).c_str(), &entry[equals + 1], 0);
  }
}

Ending Runner::run_traced(const Supervisor& supervisor) {
  create_directory(folder_ / environment::originals_folder);
  prepare_environment(folder_, recording_);
  const Monitor monitor(folder_);
  Capture capture(folder_);
  const Ending ending =
      supervisor.run(command_, capture.start(), input_, [&] { capture.read_files(); });
  capture.finish();
  return ending;
}

std::vector<std::string> Runner::take_results(std::span<const OutputStream> output) {
  for (const OutputStream& stream : output) result_files_.push_back({stream.name});
  return originals_.adopt(output, folder_);
}

Rerun Runner::rerun(Rerun::Kind kind, Plan& plan, const Supervisor& supervisor) {
  remove_all(rerun_folder_);
  create_directories(rerun_folder_ / environment::originals_folder);
  originals_.put_back();
  restore_environment();
  std::optional<FileWatch> watch;
  if (kind == Rerun::Kind::alone) {
    watch.emplace(result_files_);
  } else {
    // A recording that lasts no time keeps the hooks as cheap as they can be.
    unsetenv(environment::capture_range);
    prepare_environment(rerun_folder_, {.no_cupti = true,
                                        .is_quiet = true,
                                        .keeps_originals = true,
                                        .duration = std::chrono::nanoseconds(0)});
    plan.write(kind, rerun_folder_);
  }
  const Ending ending = supervisor.run(command_, into_files(rerun_folder_), input_, [] {});

  Rerun run{kind, ending.status, ending.signal};
  for (const auto& [descriptor, name] : printed_streams)
    run.output.push_back(read_printed(rerun_folder_, name));
  const fs::path list = rerun_folder_ / environment::written_files;
  if (watch) watch->write_list(list);
  ResultFiles results = read_result_files(list, run.output);
  std::ranges::move(results.files, std::back_inserter(run.output));
  if (watch) return run;
  originals_.adopt(run.output, rerun_folder_);
  run.places = plan.read_back(kind, rerun_folder_);
  return run;
}

std::vector<std::string> Runner::last_errors() const {
  constexpr std::streamoff most_bytes = 2000;
  constexpr std::size_t most_lines = 5;
  std::ifstream file(rerun_folder_ / printed_streams[1].second, std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - most_bytes, 0));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (lines.size() == most_lines) lines.erase(lines.begin());
    lines.push_back(line);
  }
  return lines;
}

}  // namespace gputrace
