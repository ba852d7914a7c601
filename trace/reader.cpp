#include "trace/reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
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

class ChunkReader {
 public:
  explicit ChunkReader(Process& process) : process_(process) {}

  /// Returns false at the first record that makes no sense.
  bool read(std::string_view chunk) {
    while (chunk.size() >= sizeof(Head)) {
      Head head{};
      std::memcpy(&head, chunk.data(), sizeof head);
      if (head.type == Type::end_of_chunk) break;
      if (padded(head.size) > chunk.size()) return false;
      if (!take_one_of<Thread, Text, Module, Stack, PythonStack, Call, BriefCall, ClockRead,
                       ApiCall, GpuActivity, CommandTimes, Overhead, Notice>(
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
    bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
    add(record, bytes.substr(sizeof record));
    return true;
  }

  using Tail = std::string_view;
  void add(const Thread& thread, Tail /*tail*/) {
    tid_ = thread.tid;
    process_.thread_selves[tid_] = thread.self;
  }
  void add(const Text& text, Tail tail) { process_.texts[text.id] = tail; }
  void add(const Module& module, Tail tail) {
    process_.modules[module.id] = {std::string(tail), module.modified_ns};
  }
  void add(const Stack& stack, Tail tail) { process_.stacks[stack.id] = items_in<Frame>(tail); }
  void add(const Call& call, Tail /*tail*/) { process_.calls.push_back({call, tid_}); }
  void add(const BriefCall& call, Tail tail) {
    add(Call{.stack = call.stack,
             .begin = call.begin,
             .end = call.begin + call.length,
             .queue = call.queue,
             .op = call.op,
             .flags = call.flags},
        tail);
  }
  void add(const PythonStack& stack, Tail tail) {
    process_.python_stacks[stack.id] = {stack.native, items_in<PythonFrame>(tail)};
  }
  void add(const ClockRead& read, Tail /*tail*/) { process_.clock_reads.push_back({read, tid_}); }
  void add(const ApiCall& call, Tail /*tail*/) { process_.api_calls.push_back(call); }
  void add(const GpuActivity& activity, Tail /*tail*/) { process_.activities.push_back(activity); }
  void add(const CommandTimes& times, Tail /*tail*/) { process_.commands.push_back(times); }
  void add(const Overhead& overhead, Tail /*tail*/) { process_.overheads.push_back(overhead); }
  void add(const Notice& notice, Tail tail) {
    process_.notices.push_back({notice.kind, notice.value, std::string(tail)});
  }

  Process& process_;
  std::uint32_t tid_ = 0;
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

Process read_process(const std::filesystem::path& file) {
  std::ifstream input(file, std::ios::binary);
  if (!input) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  }
  std::string buffer(chunk_size, '\0');
  const auto next = [&](std::size_t size) {
    input.read(buffer.data(), static_cast<std::streamsize>(size));
    return std::string_view(buffer.data(), static_cast<std::size_t>(input.gcount()));
  };

  Process process;
  const bool whole_header = next(header_size).size() == header_size;
  std::memcpy(&process.header, buffer.data(), sizeof process.header);
  // A full disk, or a kill at the wrong moment, leaves a file without a header.
  if (process.header.magic == decltype(file_magic){}) return {.damaged = true};
  if (process.header.magic != file_magic) {
    throw std::runtime_error(file.string() + " is not a gputrace file");
  }
  if (!whole_header) return {.damaged = true};
  if (process.header.build != build_id) {
    throw std::runtime_error(
        file.string() + " was written by another build of gputrace: use that build to read it");
  }
  // Room that is never touched costs nothing, and growing would copy and double everything.
  const std::size_t most_records =
      file_size(file) / (sizeof(BriefCall) + sizeof(ApiCall) + sizeof(GpuActivity));
  process.calls.reserve(most_records);
  process.api_calls.reserve(most_records);
  process.activities.reserve(most_records);
  ChunkReader reader(process);
  for (auto chunk = next(chunk_size); !chunk.empty(); chunk = next(chunk_size)) {
    if (!reader.read(chunk) || chunk.size() != chunk_size) process.damaged = true;
  }
  return process;
}

}  // namespace gputrace::trace
