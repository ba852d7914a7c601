#include "launcher/timeline/evidence.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <utility>

#include "launcher/timeline/result_files.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

JobProcess identify(const trace::Process& process) {
  using namespace std::chrono;
  JobProcess identity{
      .host = host_name(),
      .pid = process.header.pid,
      .clock_offset =
          (system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch()) / 1ns};
  for (const trace::NoticeText& notice : process.notices) {
    if (notice.kind != trace::NoticeKind::rank) continue;
    identity.rank = static_cast<int>(notice.value);
    identity.job_size = std::atoi(notice.text.c_str());
  }
  return identity;
}

/// A file that is still being written may end in half a line, and half a number is a wrong one.
std::string whole_lines_of(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = file_size(file, error);
  std::string text(error ? 0 : size, '\0');
  std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text));
  text.erase(text.rfind('\n') + 1);
  return text;
}

void add_stream(const fs::path& folder, const char* descriptor, const char* name,
                Evidence& evidence) {
  const std::string file = folder / (std::string(environment::output_prefix) + descriptor);
  const std::string tail = file + environment::output_tail_suffix;
  OutputStream& stream = evidence.output.emplace_back(OutputStream{name, whole_lines_of(file)});
  if (!fs::exists(tail)) return;
  stream.text += '\n' + whole_lines_of(tail);
  evidence.gaps.push_back({output_limit,
                           fmt::format("The lines of {} that hold numbers are over 256 MB, or "
                                       "filled the disk. Some before its last 2 MB were not read.",
                                       name),
                           "print less, or send the log to a file of its own"});
}

/// Each process's calls stay in its file, which stays open.
void allow_many_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void Evidence::add_process(trace::Process records) {
  std::ranges::copy(std::exchange(records.values, {}), std::back_inserter(values));
  std::ranges::stable_sort(values, {}, &trace::SeenValue::time);
  RecordedProcess& process = processes.emplace_back(RecordedProcess{.records = std::move(records)});
  const trace::FileHeader& header = process.records.header;
  process.identity = identify(process.records);
  process.stacks = symbolizer->stacks_of(process.records);
  if (header.write_error != 0) process.recorded_until = header.stopped_at;
  // A zombie has no mappings.
  process.is_still_running =
      header.exited == 0 && std::ifstream(fmt::format("/proc/{}/maps", header.pid)).peek() != EOF;
}

void Evidence::add_user_code(std::span<const std::string> globs) {
  user_code.insert(user_code.end(), globs.begin(), globs.end());
  if (user_code.empty()) return;
  for (const RecordedProcess& process : processes) {
    for (const auto& [id, stack] : process.stacks.by_id) stack->set_user_code(user_code);
  }
}

std::vector<Gap> Evidence::all_gaps() const {
  std::vector<Gap> all = gaps;
  if (!symbolizer) return all;
  for (const std::string& path : symbolizer->stale_modules()) {
    add_once(all,
             {"binary-changed",
              fmt::format("{} has changed or gone since it ran, so its lines are unknown.", path),
              "keep the file until the report is made"});
  }
  return all;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

ConditionLog conditions_in(const fs::path& raw_folder) {
  std::ifstream log(raw_folder / environment::conditions_file);
  return log ? read_conditions(log)
             : ConditionLog{.problem = "no sample was taken, which needs the launcher and CUDA"};
}

void add_result_files(const fs::path& raw_folder, Evidence& evidence) {
  std::vector<Gap> gaps;
  const std::vector<WrittenFile> written = read_written_list(raw_folder, gaps);
  ResultFiles results = read_result_files(written, evidence.output);
  std::ranges::move(results.files, std::back_inserter(evidence.output));
  for (const auto* some : {&gaps, &results.gaps}) {
    for (const Gap& gap : *some) add_once(evidence.gaps, gap);
  }
}

Evidence read_raw_folder(const fs::path& folder) {
  allow_many_open_files();
  Evidence evidence{.symbolizer = std::make_unique<Symbolizer>()};
  for (const fs::path& file : trace::raw_files_in(folder)) {
    try {
      evidence.add_process(trace::read_process(file));
    } catch (const std::system_error& error) {
      // In a job that is still running, a child that used no GPU may just have removed its file.
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
  }
  if (exists(folder / environment::loss_marker)) {
    evidence.gaps.push_back(
        {"calls-lost",
         "The trace folder could not be written to, so a process or some output was not recorded.",
         "make room in the trace folder, or set TMPDIR to another"});
  } else if (evidence.processes.empty() && !exists(folder / environment::loaded_marker)) {
    evidence.gaps.push_back(
        {"not-observed",
         "gputrace's library was not loaded, so nothing was observed. The program is static, "
         "setuid or 32-bit, or it failed to start.",
         "run a dynamically linked 64-bit program that is not setuid"});
  }
  if (exists(folder / environment::nesting_marker)) {
    evidence.gaps.push_back(
        {"nested-gputrace", "The program ran another gputrace, which took over what it started.",
         "use one gputrace only: the outer one, or the inner one with the gate"});
  }
  if (std::ranges::any_of(evidence.processes, [](const RecordedProcess& process) {
        return process.records.calls.record_count > 0;
      })) {
    add_stream(folder, "1", "stdout", evidence);
    add_stream(folder, "2", "stderr", evidence);
    add_result_files(folder, evidence);
  }
  for (const RecordedProcess& process : evidence.processes) {
    if (process.records.calls.record_count > 0 &&
        exists(folder /
               fmt::format("{}{}", environment::own_stderr_prefix, process.identity.pid))) {
      add_once(
          evidence.gaps,
          {output_limit,
           "The program set the terminal's modes through stderr, which was not read after that.",
           "send stderr to a file or a pipe"});
    }
  }
  evidence.conditions = conditions_in(folder);
  return evidence;
}

}  // namespace gputrace
