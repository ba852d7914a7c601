#include "launcher/verify/runner.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <optional>
#include <utility>

#include "launcher/run/capture.h"
#include "launcher/run/monitor.h"
#include "launcher/run/spool.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/timeline/result_files.h"
#include "launcher/verify/file_watch.h"
#include "launcher/verify/plan_file.h"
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

/// The floats that any process formatted, in the order of time.
std::vector<trace::SeenValue> values_in(const fs::path& folder) {
  std::vector<trace::SeenValue> all;
  for (const fs::path& file : trace::raw_files_in(folder))
    std::ranges::copy(trace::read_process(file).values, std::back_inserter(all));
  std::ranges::stable_sort(all, {}, &trace::SeenValue::time);
  return all;
}

Supervisor::Start start_of(const std::vector<std::string>& command) {
  return [&command](const Redirections& redirections, const sigset_t& mask) {
    return spawn(command, redirections, mask, ProcessGroup::own);
  };
}

}  // namespace

CannotIsolate::CannotIsolate(const std::string& cause)
    : std::runtime_error("gputrace cannot keep its later runs away from your files here (" + cause +
                         "): allow ptrace, or add --in-place to let each run change them") {}

Runner::Runner(std::vector<std::string> command, Recording recording, const fs::path& folder,
               bool is_in_place)
    : command_(std::move(command)),
      recording_(std::move(recording)),
      folder_(folder),
      rerun_folder_(folder / "rerun"),
      input_(folder / "input") {
  // A read is noticed only if it stops the program, which only the controlling terminal does.
  if (isatty(STDIN_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) < 0) throw NeedsTerminal();
  for (char** entry = environ; *entry != nullptr; ++entry) environment_.emplace_back(*entry);
  if (is_in_place) return;
  if (const std::string cause = isolation_.emplace(rerun_folder_).problem(); !cause.empty())
    throw CannotIsolate(cause);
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
  restore_environment();
  began_ = fs::file_time_type::clock::now();
  create_directory(folder_ / environment::originals_folder);
  prepare_environment(folder_, recording_);
  const Monitor monitor(folder_);
  Capture capture(folder_);
  const Ending ending =
      supervisor.run(start_of(command_), capture.start(), input_, [&] { capture.read_files(); });
  capture.finish();
  std::vector<Gap> told_already;
  for (const WrittenFile& file : read_written_list(folder_, told_already)) {
    if (!is_a_cache(file.path) && !file.path.native().starts_with("/proc/") &&
        !is_own_output(file.path))
      watched_.push_back(file.path);
  }
  return ending;
}

Ending Runner::run_traced_unseen(const Supervisor& supervisor) {
  create_directories(rerun_folder_);
  // The capture passes the output on to this process's own descriptors.
  struct Swap {
    Redirections descriptors;
    explicit Swap(Redirections files) : descriptors(std::move(files)) { swap(); }
    Swap(const Swap&) = delete;
    Swap& operator=(const Swap&) = delete;
    ~Swap() {
      swap();
      for (const auto& [descriptor, name] : printed_streams) close(descriptors[descriptor]);
    }
    void swap() {
      for (const auto& [descriptor, name] : printed_streams) {
        const int before = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
        dup2(descriptors[descriptor], descriptor);
        close(std::exchange(descriptors[descriptor], before));
      }
    }
  };
  const Swap hidden(into_files(rerun_folder_));
  return run_traced(supervisor);
}

std::vector<fs::path> Runner::prepare_reruns() {
  if (!input_.is_whole())
    throw std::system_error(ENOSPC, std::generic_category(), "cannot keep the input (set TMPDIR)");
  return originals_.emplace(folder_, began_).too_large();
}

pid_t Runner::start_isolated(const Redirections& redirections, const sigset_t& mask) const {
  return start_child(redirections, ProcessGroup::own, [&] {
    if (!isolation_ || !originals_) return;
    // LeakSanitizer fails in a process that is traced already.
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    isolation_->run([&](FileView& view) { originals_->show_in(view); },
                    [&] {
                      const int error = execute(command_, mask);
                      throw std::system_error(error, std::generic_category(), command_.front());
                    });
  });
}

Rerun Runner::rerun(Rerun::Kind kind, const Setup& setup, const Supervisor& supervisor) {
  ScratchFolder::remove(rerun_folder_);
  create_directories(rerun_folder_);
  restore_environment();
  if (setup.script || !setup.places.empty()) {
    // A recording that lasts no time keeps the hooks as cheap as they can be.
    unsetenv(environment::capture_range);
    if (const char* const value = std::getenv(environment::cupti))
      setenv(environment::counting_cupti, value, 1);
    prepare_environment(rerun_folder_, {.no_cupti = true,
                                        .no_capture = true,
                                        .is_quiet = true,
                                        .duration = std::chrono::nanoseconds(0)});
  }
  if (!setup.places.empty()) write_plan(setup.places, rerun_folder_);
  if (setup.script) setup.script->write(rerun_folder_);
  const FileWatch watch(watched_, !isolation_);
  const Ending ending = supervisor.run(
      isolation_ ? std::bind_front(&Runner::start_isolated, this) : start_of(command_),
      into_files(rerun_folder_), input_, [] {});

  const std::vector<WrittenFile> really_changed = watch.changed();
  const std::vector<WrittenFile> written = isolation_ ? isolation_->written() : really_changed;
  for (const auto* files : {&really_changed, &written}) {
    for (const WrittenFile& file : *files) {
      if (file.stored_at == file.path) changed_.insert(file.path);
    }
  }
  Rerun run{kind, ending.status, ending.signal};
  for (const auto& [descriptor, name] : printed_streams)
    run.output.push_back(read_printed(rerun_folder_, name));
  ResultFiles results = read_result_files(written, run.output);
  std::ranges::move(results.files, std::back_inserter(run.output));
  run.places = read_outcomes(setup.places, rerun_folder_);
  run.launches = read_launches(rerun_folder_);
  if (setup.script) {
    setup.script->read_back(rerun_folder_, run);
    run.values = values_in(rerun_folder_);
  }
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
