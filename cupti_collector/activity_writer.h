// Turns CUPTI's records into the trace's.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "cupti_collector/cupti_library.h"
#include "trace/collector.h"

namespace gputrace::collector {

/// May be used from any thread.
class ActivityWriter {
 public:
  explicit ActivityWriter(const trace::CollectorHost& host);

  void write_buffer(const Cupti& cupti, std::uint8_t* buffer, std::size_t size);
  void notice(trace::NoticeKind kind, std::int64_t value = 0, std::string_view text = {});

 private:
  void write(const CUpti_Activity& record);
  template <class Record>
  void write_work(const Record& record, trace::ActivityKind kind, const char* name);
  void align_clocks(const Cupti& cupti);
  [[nodiscard]] trace::Nanos to_trace_time(std::uint64_t timestamp) const;

  std::mutex mutex_;
  trace::Writer writer_;
  trace::Nanos (*now_)();
  trace::Nanos clock_offset_ = 0;
  /// Keyed by the text, because a name's address is reused after its module is unloaded.
  std::unordered_map<std::string, trace::Id> names_;
  std::string name_buffer_;
};

}  // namespace gputrace::collector
