// Loads a folder of raw files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "trace/records.h"

namespace gputrace::trace {

struct ThreadCall : Call {
  std::uint32_t tid = 0;
};

struct ThreadClockRead : ClockRead {
  std::uint32_t tid = 0;
};

struct NativeFrames {
  Id id = 0;
  std::vector<Frame> frames;
};

struct PythonFrames {
  Id id = 0;
  Id native = 0;
  std::vector<PythonFrame> frames;
};

struct ModuleFile {
  std::string path;
  std::int64_t modified_ns = 0;
};

struct NoticeText {
  NoticeKind kind{};
  std::int64_t value = 0;
  std::string text;
};

/// Records of which a run may have millions. They stay in their file, and are read in batches.
template <class Record>
struct Batches {
  struct Batch {
    /// For calls, when the earliest began.
    Nanos begin = 0;
    std::function<std::vector<Record>()> read;
  };
  std::vector<Batch> all;
  std::size_t record_count = 0;

  /// In the order of the file.
  void for_each(const auto& visit) const {
    for (const Batch& batch : all) {
      for (const Record& record : batch.read()) visit(record);
    }
  }
};

/// Everything that one process image had recorded when its file was first read.
struct Process {
  FileHeader header{};
  /// Part of the file was cut off or unreadable.
  bool damaged = false;
  std::unordered_map<Id, std::string> texts;
  std::unordered_map<Id, ModuleFile> modules;
  Batches<NativeFrames> stacks;
  Batches<PythonFrames> python_stacks;
  /// Thread::self by Thread::tid.
  std::unordered_map<std::uint32_t, std::uint32_t> thread_selves;
  /// The same for Thread::lineage, which is not saved.
  std::unordered_map<std::uint32_t, std::uint64_t> thread_lineages;
  Batches<ThreadCall> calls;
  std::vector<ThreadClockRead> clock_reads;
  Batches<ApiCall> api_calls;
  Batches<GpuActivity> activities;
  std::vector<CommandTimes> commands;
  std::vector<DriverOverhead> overheads;
  std::vector<NoticeText> notices;
  /// In no order.
  std::vector<SeenValue> values;

  [[nodiscard]] bool has(NoticeKind kind) const;
  /// Empty if there is no such text.
  [[nodiscard]] std::string text(Id id) const;
};

/// The raw files in a folder, sorted by name. Throws if the folder cannot be read.
std::vector<std::filesystem::path> raw_files_in(const std::filesystem::path& directory);

/// Of the records before `since`, keeps only those that later ones depend on (see is_lasting), and
/// skips chunks that have none. Throws if the file is not a raw file of this build.
Process read_process(const std::filesystem::path& file, Nanos since = 0);

}  // namespace gputrace::trace
