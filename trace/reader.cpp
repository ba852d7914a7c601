#include "trace/reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "trace/build.h"

namespace gputrace::trace {
namespace {

template <class Item>
std::vector<Item> items_in(std::string_view tail) {
  std::vector<Item> items(tail.size() / sizeof(Item));
  tail.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
  return items;
}

using Tail = std::string_view;

Nanos time_of(const Call& call) { return call.begin; }
Nanos time_of(const BriefCall& call) { return call.begin; }
Nanos time_of(const ClockRead& read) { return read.time; }
Nanos time_of(const SeenValue& value) { return value.time; }
Nanos time_of(const ApiCall& call) { return call.middle; }
Nanos time_of(const GpuActivity& activity) { return activity.end; }
Nanos time_of(const DriverOverhead& overhead) { return overhead.end; }

/// Gives `visit` each record of a chunk with its tail. Calls and clock reads get their thread.
template <class Visit>
class ChunkParser {
 public:
  ChunkParser(Nanos since, Visit visit) : since_(since), visit_(std::move(visit)) {}

  /// Leaves in `chunk` what follows its records. Returns false at one that makes no sense.
  bool parse(std::string_view& chunk) {
    while (chunk.size() >= sizeof(Head)) {
      Head head{};
      std::memcpy(&head, chunk.data(), sizeof head);
      if (head.type == Type::end_of_chunk) break;
      if (padded(head.size) > chunk.size()) return false;
      if (!take_one_of<Thread, Text, Module, Stack, PythonStack, Call, BriefCall, ClockRead,
                       ApiCall, GpuActivity, CommandTimes, DriverOverhead, Notice, SeenValue>(
              head.type, chunk.substr(0, head.size))) {
        return false;
      }
      chunk.remove_prefix(padded(head.size));
    }
    return true;
  }

 private:
  template <class... Records>
  bool take_one_of(Type type, std::string_view bytes) {
    return ((type == Records::type && take<Records>(bytes)) || ...);
  }

  template <class Record>
  bool take(std::string_view bytes) {
    Record record{};
    if (bytes.size() < sizeof record) return false;
    std::memcpy(&record, &bytes.front(), sizeof record);
    if constexpr (std::is_same_v<Record, Thread>) tid_ = record.tid;
    if constexpr (requires { time_of(record); }) {
      if (since_ != 0 && time_of(record) < since_ && !is_lasting(record)) return true;
    }
    visit_(completed(record), bytes.substr(sizeof record));
    return true;
  }

  template <class Record>
  [[nodiscard]] Record completed(const Record& record) const {
    return record;
  }
  [[nodiscard]] ThreadClockRead completed(const ClockRead& read) const { return {read, tid_}; }
  [[nodiscard]] ThreadCall completed(const Call& call) const { return {call, tid_}; }
  [[nodiscard]] ThreadCall completed(const BriefCall& call) const {
    return {{.stack = call.stack,
             .begin = call.begin,
             .end = call.begin + call.length,
             .queue = call.queue,
             .op = call.op,
             .flags = call.flags,
             .holder = call.holder},
            tid_};
  }

  Nanos since_;
  Visit visit_;
  std::uint32_t tid_ = 0;
};

class RawFile {
 public:
  explicit RawFile(const std::filesystem::path& path) : input_(path, std::ios::binary) {
    if (!input_)
      throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  }

  /// Shorter at the end of the file, and valid until the next read.
  std::string_view read(std::size_t offset, std::size_t size) {
    input_.clear();
    input_.seekg(static_cast<std::streamoff>(offset));
    input_.read(buffer_.data(), static_cast<std::streamsize>(size));
    return {buffer_.data(), static_cast<std::size_t>(input_.gcount())};
  }

 private:
  std::ifstream input_;
  std::string buffer_ = std::string(chunk_size, '\0');
};

/// The records that a chunk held at first. A running process may have added more since.
struct Extent {
  std::shared_ptr<RawFile> file;
  std::size_t offset = 0;
  std::size_t size = 0;
  Nanos since = 0;
};

template <class Record>
Record with_tail(const Record& record, Tail /*tail*/) {
  return record;
}
NativeFrames with_tail(const Stack& stack, Tail tail) { return {stack.id, items_in<Frame>(tail)}; }
PythonFrames with_tail(const PythonStack& stack, Tail tail) {
  return {stack.id, stack.native, items_in<PythonFrame>(tail)};
}

template <class Record>
void add_batch(Batches<Record>& batches, const Extent& extent, std::size_t count, Nanos begin = 0) {
  if (count == 0) return;
  const auto read = [extent, count] {
    std::vector<Record> records;
    records.reserve(count);
    std::string_view bytes = extent.file->read(extent.offset, extent.size);
    ChunkParser(extent.since, [&](const auto& record, [[maybe_unused]] Tail tail) {
      if constexpr (std::is_same_v<decltype(with_tail(record, tail)), Record>)
        records.push_back(with_tail(record, tail));
    }).parse(bytes);
    if (records.size() != count) throw std::runtime_error("a trace file changed while it was read");
    return records;
  };
  batches.all.push_back({begin, read});
  batches.record_count += count;
}

/// Adds one chunk to a process: its rare records themselves, and batches for the others.
class ChunkLoader {
 public:
  explicit ChunkLoader(Process& process) : process_(process) {}

  /// Returns false if the file ends before `offset`.
  bool load(const std::shared_ptr<RawFile>& file, std::size_t offset, Nanos since) {
    if (Thread first{}; since != 0) {
      file->read(offset, sizeof first).copy(reinterpret_cast<char*>(&first), sizeof first);
      if (first.spent_at != 0 && first.spent_at < since) return true;
    }
    const std::string_view chunk = file->read(offset, chunk_size);
    if (chunk.empty()) return false;
    std::string_view rest = chunk;
    const bool is_sound = ChunkParser(since, [this](const auto& record, Tail tail) {
                            this->add(record, tail);
                          }).parse(rest);
    if (!is_sound || chunk.size() != chunk_size) process_.damaged = true;
    const Extent extent{file, offset, chunk.size() - rest.size(), since};
    add_batch(process_.stacks, extent, stacks_);
    add_batch(process_.python_stacks, extent, python_stacks_);
    add_batch(process_.calls, extent, calls_, first_call_);
    add_batch(process_.api_calls, extent, api_calls_);
    add_batch(process_.activities, extent, activities_);
    return true;
  }

 private:
  void add(const Thread& thread, Tail /*tail*/) {
    process_.thread_selves[thread.tid] = thread.self;
    process_.thread_lineages[thread.tid] = thread.lineage;
  }
  void add(const Text& text, Tail tail) { process_.texts[text.id] = tail; }
  void add(const Module& module, Tail tail) {
    process_.modules[module.id] = {std::string(tail), module.modified_ns};
  }
  void add(const ThreadClockRead& read, Tail /*tail*/) { process_.clock_reads.push_back(read); }
  void add(const SeenValue& value, Tail /*tail*/) { process_.values.push_back(value); }
  void add(const CommandTimes& times, Tail /*tail*/) { process_.commands.push_back(times); }
  void add(const DriverOverhead& overhead, Tail /*tail*/) {
    process_.overheads.push_back(overhead);
  }
  void add(const Notice& notice, Tail tail) {
    process_.notices.push_back({notice.kind, notice.value, std::string(tail)});
  }
  void add(const ThreadCall& call, Tail /*tail*/) {
    ++calls_;
    first_call_ = std::min(first_call_, call.begin);
  }
  void add(const Stack& /*stack*/, Tail /*tail*/) { ++stacks_; }
  void add(const PythonStack& /*stack*/, Tail /*tail*/) { ++python_stacks_; }
  void add(const ApiCall& /*call*/, Tail /*tail*/) { ++api_calls_; }
  void add(const GpuActivity& /*activity*/, Tail /*tail*/) { ++activities_; }

  Process& process_;
  Nanos first_call_ = std::numeric_limits<Nanos>::max();
  std::size_t stacks_ = 0;
  std::size_t python_stacks_ = 0;
  std::size_t calls_ = 0;
  std::size_t api_calls_ = 0;
  std::size_t activities_ = 0;
};

}  // namespace

bool Process::has(NoticeKind kind) const {
  return std::ranges::count(notices, kind, &NoticeText::kind) > 0;
}

std::string Process::text(Id id) const {
  const auto found = texts.find(id);
  return found == texts.end() ? std::string() : found->second;
}

std::vector<std::filesystem::path> raw_files_in(const std::filesystem::path& directory) {
  std::error_code error;
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    if (entry.path().extension() == file_suffix) files.push_back(entry.path());
  }
  if (error) throw std::system_error(error, "cannot read the trace folder " + directory.string());
  std::ranges::sort(files);
  return files;
}

Process read_process(const std::filesystem::path& file, Nanos since) {
  const auto input = std::make_shared<RawFile>(file);
  Process process;
  const std::string_view header = input->read(0, header_size);
  header.copy(reinterpret_cast<char*>(&process.header), sizeof process.header);
  // A full disk, or a kill at the wrong moment, leaves a file without a header.
  if (process.header.magic == decltype(file_magic){}) return {.damaged = true};
  if (process.header.magic != file_magic) {
    throw std::runtime_error(file.string() + " is not a gputrace file");
  }
  if (header.size() != header_size) return {.damaged = true};
  if (process.header.build != build_id) {
    throw std::runtime_error(
        file.string() + " was written by another build of gputrace: use that build to read it");
  }
  std::size_t offset = header_size;
  while (ChunkLoader(process).load(input, offset, since)) offset += chunk_size;
  return process;
}

}  // namespace gputrace::trace
