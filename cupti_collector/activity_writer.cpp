#include "cupti_collector/activity_writer.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace gputrace::collector {
namespace {

trace::OverheadKind overhead_of(CUpti_ActivityOverheadKind kind) {
  // Not all headers of CUPTI 12 name these.
  constexpr unsigned module_loading = 4U << 16U;
  constexpr unsigned function_loading = 5U << 16U;
  constexpr unsigned command_buffer_full = 6U << 16U;
  switch (static_cast<unsigned>(kind)) {
    case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER:
      return trace::OverheadKind::jit;
    case module_loading:
    case function_loading:
      return trace::OverheadKind::module;
    case CUPTI_ACTIVITY_OVERHEAD_UNKNOWN:
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH:  // On a thread that is not the program's.
    case command_buffer_full:
      return trace::OverheadKind::none;
    default:
      return trace::OverheadKind::stall;
  }
}

const char* name_of_copy(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return "copy host to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return "copy device to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return "copy host to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return "copy peer to peer";
    default:
      return "copy device to device";
  }
}

std::uint64_t size_of(const CUpti_ActivityKernel9& kernel) {
  return static_cast<std::uint64_t>(std::int64_t{kernel.gridX} * kernel.gridY * kernel.gridZ);
}

std::uint64_t size_of(const auto& transfer) { return transfer.bytes; }

bool is_pageable(const CUpti_ActivityMemcpy5& copy) {
  return copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
         copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
}

bool is_pageable(const auto& /*other*/) { return false; }

}  // namespace

ActivityWriter::ActivityWriter(const trace::CollectorHost& host) : host_(host) {
  writer_.attach(*host.file);
}

void ActivityWriter::use_clock(const Cupti& cupti, trace::CuptiClock clock) {
  // CUPTI may hold its own locks when it delivers a buffer, so never call it with `mutex_` held.
  std::size_t dropped_for_the_program = 0;
  cupti.dropped_records(nullptr, 0, &dropped_for_the_program);
  const ClockPair pair = read_clocks(cupti, clock);

  const std::scoped_lock lock(mutex_);
  program_clock_ = clock;
  clocks_ = {};
  clocks_.add(pair);
}

void ActivityWriter::compare_clocks(const Cupti& cupti) {
  const ClockPair pair = read_clocks(cupti, program_clock_);
  const std::scoped_lock lock(mutex_);
  clocks_.add(pair);
}

void ActivityWriter::write_buffer(const Cupti& cupti, std::uint8_t* buffer, std::size_t size) {
  const std::scoped_lock lock(mutex_);
  clocks_.add(read_clocks(cupti, program_clock_));
  CUpti_Activity* record = nullptr;
  while (size > 0 && cupti.next_record(buffer, size, &record) == CUPTI_SUCCESS)
    write(cupti, *record);
  host_.measured(std::exchange(pieces_, 0), std::exchange(busy_, 0));
  std::size_t dropped = 0;
  if (cupti.dropped_records(nullptr, 0, &dropped) == CUPTI_SUCCESS && dropped > 0) {
    writer_.notice(trace::NoticeKind::cupti_dropped, static_cast<std::int64_t>(dropped));
  }
}

void ActivityWriter::notice(trace::NoticeKind kind, std::int64_t value, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  writer_.notice(kind, value, text);
}

// CUPTI writes its newest layouts. The fields read here lie where they did in CUPTI 12.0.
void ActivityWriter::write(const Cupti& cupti, const CUpti_Activity& record) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
      write_work(kernel, trace::ActivityKind::kernel, kernel.name != nullptr ? kernel.name : "");
      break;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
      write_work(copy, trace::ActivityKind::copy, name_of_copy(copy.copyKind));
      break;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record);
      write_work(copy, trace::ActivityKind::copy, name_of_copy(copy.copyKind));
      break;
    }
    case CUPTI_ACTIVITY_KIND_MEMSET:
      write_work(reinterpret_cast<const CUpti_ActivityMemset4&>(record),
                 trace::ActivityKind::memset, "memset");
      break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD: {
      const auto& overhead = reinterpret_cast<const CUpti_ActivityOverhead&>(record);
      const bool has_thread = overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD;
      write_overhead(overhead, overhead_of(overhead.overheadKind),
                     has_thread ? overhead.objectId.pt.threadId : 0);
      break;
    }
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      write_overhead(reinterpret_cast<const CUpti_ActivityUnifiedMemoryCounter2&>(record),
                     trace::OverheadKind::migration, 0);
      break;
    case CUPTI_ACTIVITY_KIND_DRIVER:
      write_call(reinterpret_cast<const CUpti_ActivityAPI&>(record), cupti.driver_submits);
      break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
      write_call(reinterpret_cast<const CUpti_ActivityAPI&>(record), cupti.runtime_submits);
      break;
    default:
      break;
  }
}

void ActivityWriter::write_call(const CUpti_ActivityAPI& call, const Cupti::Functions& wanted) {
  if (call.cbid >= wanted.size() || !wanted[call.cbid]) return;
  const trace::Nanos start = clocks_.time_of(call.start);
  const trace::Nanos half = std::max<trace::Nanos>(clocks_.time_of(call.end) - start, 0) / 2;
  const trace::Nanos reach = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME ? half : 0;
  writer_.append(
      trace::ApiCall{.correlation = call.correlationId,
                     .thread = call.threadId,
                     .reach = static_cast<std::uint32_t>(std::min<trace::Nanos>(reach, UINT32_MAX)),
                     .middle = start + half});
}

template <class Record>
void ActivityWriter::write_work(const Record& record, trace::ActivityKind kind, const char* name) {
  trace::Id& id = names_[name_buffer_.assign(name)];
  if (id == 0) id = writer_.text(name);
  const bool is_timed = record.start != 0 && record.end >= record.start;
  const trace::GpuActivity activity{.correlation = record.correlationId,
                                    .start = is_timed ? clocks_.time_of(record.start) : 0,
                                    .end = is_timed ? clocks_.time_of(record.end) : 0,
                                    .name = id,
                                    .kind = kind,
                                    .is_pageable = is_pageable(record),
                                    .size = trace::saturated(size_of(record))};
  writer_.append(activity);
  ++pieces_;
  busy_ += activity.end - activity.start;
}

template <class Record>
void ActivityWriter::write_overhead(const Record& record, trace::OverheadKind kind,
                                    std::uint32_t thread) {
  if (kind == trace::OverheadKind::none || record.start == 0 || record.end <= record.start) return;
  writer_.append(trace::DriverOverhead{.thread = thread,
                                       .start = clocks_.time_of(record.start),
                                       .end = clocks_.time_of(record.end),
                                       .kind = kind});
}

/// Reads CUPTI's clock between two reads of the trace's clock. Keeps the fastest of a few tries.
ClockPair ActivityWriter::read_clocks(const Cupti& cupti, trace::CuptiClock clock) const {
  ClockPair pair;
  trace::Nanos tightest = std::numeric_limits<trace::Nanos>::max();
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::uint64_t timestamp = 0;
    const trace::Nanos before = host_.now();
    if (clock != nullptr) {
      timestamp = clock();
    } else {
      cupti.timestamp(&timestamp);
    }
    const trace::Nanos width = host_.now() - before;
    if (width >= tightest) continue;
    tightest = width;
    pair = {timestamp, before + width / 2};
  }
  return pair;
}

}  // namespace gputrace::collector
