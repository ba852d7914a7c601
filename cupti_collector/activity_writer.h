// Turns CUPTI's records into the trace's.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>

#include "cupti_collector/clock_map.h"
#include "cupti_collector/cupti_library.h"
#include "trace/collector.h"

namespace gputrace::collector {

/// May be used from any thread.
class ActivityWriter {
 public:
  explicit ActivityWriter(const trace::CollectorHost& host);

  /// Sets the clock that CUPTI's timestamps come from. Null means CUPTI's default clock.
  void use_clock(const Cupti& cupti, trace::CuptiClock clock);
  /// Reads CUPTI's clock and the trace's. Frequent calls track drift between them more closely.
  void compare_clocks(const Cupti& cupti);
  void write_buffer(const Cupti& cupti, std::uint8_t* buffer, std::size_t size);
  void notice(trace::NoticeKind kind, std::int64_t value = 0, std::string_view text = {});

 private:
  void write(const Cupti& cupti, const CUpti_Activity& record);
  void write_call(const CUpti_ActivityAPI& call, const Cupti::Functions& wanted);
  template <class Record>
  void write_work(const Record& record, trace::ActivityKind kind, const char* name);
  template <class Record>
  void write_overhead(const Record& record, trace::OverheadKind kind, std::uint32_t thread);
  [[nodiscard]] ClockPair read_clocks(const Cupti& cupti, trace::CuptiClock clock) const;

  std::mutex mutex_;
  trace::Writer writer_;
  trace::CollectorHost host_;
  /// The work in the buffer that is being written.
  std::uint64_t pieces_ = 0;
  trace::Nanos busy_ = 0;
  std::atomic<trace::CuptiClock> program_clock_ = nullptr;
  ClockMap clocks_;
  /// Keyed by the text, because a name's address is reused after its module is unloaded.
  std::unordered_map<std::string, trace::Id> names_;
  std::string name_buffer_;
};

}  // namespace gputrace::collector
