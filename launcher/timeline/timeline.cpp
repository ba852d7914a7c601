// Builds a timeline by replaying a process's calls in the order in which they began.
#include "launcher/timeline/timeline.h"

#include <algorithm>
#include <sstream>

#include "launcher/timeline/call_order.h"
#include "launcher/timeline/cuda_replay.h"
#include "launcher/timeline/opencl_replay.h"
#include "launcher/timeline/range_replay.h"

namespace gputrace {
namespace {

void add_overheads(const trace::Process& process, Timeline& timeline) {
  // A thread that has ended leaves its pthread_self to the next.
  std::unordered_multimap<std::uint32_t, std::uint32_t> tids{{0, 0}};
  for (const auto& [tid, self] : process.thread_selves) {
    if (timeline.threads.contains(tid)) tids.insert({{self, tid}, {tid, tid}});
  }
  for (const trace::DriverOverhead& overhead : process.overheads) {
    for (auto [tid, last] = tids.equal_range(overhead.thread); tid != last; ++tid) {
      timeline.overheads.push_back(
          {overhead.start, overhead.end, nullptr, tid->second, overhead.kind});
    }
  }
}

void add_devices(const trace::Process& process, Timeline& timeline) {
  for (const trace::NoticeText& notice : process.notices) {
    if (notice.kind != trace::NoticeKind::device) continue;
    Device& device = timeline.devices[notice.value];
    std::istringstream(notice.text) >> device.major >> device.minor >> device.multiprocessors >>
        device.clock_khz >> device.memory_clock_khz >> device.memory_bus_bits;
  }
}

/// Work that an unknown call has submitted may run on into later timers, until its thread waits.
void settle_unknown_calls(Timeline& timeline) {
  Nanos settled = 0;
  for (UnknownCall& call : timeline.unknown_calls) {
    Nanos own = never;
    if (const auto thread = timeline.threads.find(call.thread); thread != timeline.threads.end()) {
      const std::vector<Wait>& waits = thread->second.waits;
      const auto next = std::ranges::upper_bound(waits, call.time, {}, &Wait::begin);
      if (next != waits.end()) own = next->end;
    }
    call.settled = settled = std::max(settled, own);
  }
}

/// At a window's edges, events were recorded that the trace does not show.
void drop_what_began_unseen(Timeline& timeline) {
  std::erase_if(timeline.readings, [&](const Reading& reading) {
    return std::ranges::any_of(
        std::array{reading.start.mark, reading.stop.mark}, [&](const Mark* mark) {
          return mark == nullptr || timeline.is_interrupted(mark->placed, reading.time);
        });
  });
}

void add_clock_reads(const RecordedProcess& recorded, Timeline& timeline) {
  timeline.clock_reads.reserve(recorded.records.clock_reads.size());
  for (const trace::ThreadClockRead& read : recorded.records.clock_reads) {
    if (read.time >= recorded.recorded_until) continue;
    timeline.clock_reads.push_back({read.time, read.value, recorded.stacks.at(read.stack), 0,
                                    read.tid, read.clock, read.flags});
  }
  std::ranges::stable_sort(timeline.clock_reads, {}, &ClockRead::time);
  WorkIndex next = 0;
  for (ClockRead& read : timeline.clock_reads) {
    while (next < timeline.work.size() && timeline.work[next].submitted < read.time) ++next;
    read.next_work = next;
  }
}

}  // namespace

std::unique_ptr<const Timeline> build_timeline(const RecordedProcess& recorded,
                                               std::uint32_t position) {
  const trace::Process& process = recorded.records;
  auto built = std::make_unique<Timeline>();
  Timeline& timeline = *built;
  timeline.process = position;
  timeline.job_size = std::max(1, recorded.identity.job_size);
  timeline.main_thread = static_cast<std::uint32_t>(process.header.pid);
  timeline.is_order_only = process.has(trace::NoticeKind::cupti_disabled);
  timeline.launches_block = process.has(trace::NoticeKind::launch_blocking);
  timeline.is_cut_off = recorded.recorded_until != never;
  timeline.is_partial = timeline.is_cut_off || process.has(trace::NoticeKind::partial);
  timeline.has_ended = process.header.exited != 0 && !process.damaged && !timeline.is_partial;
  timeline.lacks_calls = process.damaged || process.has(trace::NoticeKind::unknown_entry_point) ||
                         process.has(trace::NoticeKind::not_hooked);

  timeline.work.reserve(process.calls.record_count);
  TimelineBuilder builder(process, recorded.stacks, timeline);
  CudaReplay cuda(builder);
  OpenClReplay opencl(builder);
  RangeReplay ranges(builder);
  for_each_by_begin(process.calls, [&](const trace::ThreadCall& call) {
    if (call.begin >= recorded.recorded_until) return;
    builder.begin(call);
    if (call.op == trace::Op::overhead) {
      builder.add_overhead(call, static_cast<trace::OverheadKind>(call.count));
    } else if (call.op == trace::Op::open_window) {
      timeline.windows.push_back(call.begin);
      timeline.ordering.complete_all(call.begin);
      ranges.forget_open_ranges();
    } else if (call.op == trace::Op::thread_started) {
      timeline.thread_starts.push_back(
          {static_cast<std::uint32_t>(call.queue), static_cast<Nanos>(call.object), call.tid});
    } else if (call.op == trace::Op::unknown_call) {
      timeline.unknown_calls.push_back({.time = call.begin, .thread = call.tid});
    } else if (call.op == trace::Op::open_range) {
      ranges.open(call);
    } else if (call.op == trace::Op::close_range) {
      ranges.close(call);
    } else if (api_of(call) == Api::opencl) {
      opencl.take(call);
    } else {
      cuda.take(call);
    }
  });
  builder.finish();
  opencl.finish();
  join_activities(process, cuda.finish(), timeline);
  add_clock_reads(recorded, timeline);
  add_overheads(process, timeline);
  add_devices(process, timeline);
  settle_unknown_calls(timeline);
  std::ranges::sort(timeline.thread_starts);
  if (!timeline.windows.empty()) drop_what_began_unseen(timeline);
  if (timeline.is_partial) timeline.unjoined_kernels = timeline.unjoined_copies = 0;
  return built;
}

}  // namespace gputrace
