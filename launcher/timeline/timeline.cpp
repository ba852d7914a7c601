// Builds a timeline by replaying a process's calls in the order in which they began.
#include "launcher/timeline/timeline.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "launcher/timeline/call_order.h"
#include "launcher/timeline/cuda_replay.h"
#include "launcher/timeline/estimates.h"
#include "launcher/timeline/opencl_replay.h"
#include "launcher/timeline/range_replay.h"
#include "launcher/timeline/thread_ids.h"

namespace gputrace {
namespace {

void add_overheads(const trace::Process& process, Timeline& timeline) {
  // CUPTI names a thread by its tid or its pthread_self, and both are reused after a thread ends.
  std::unordered_map<std::uint32_t, std::map<Nanos, std::uint32_t>> by_last_call{{0, {{never, 0}}}};
  for (const auto& [id, life] : timeline.threads) {
    const auto self = process.thread_selves.find(ThreadIds::tid_of(id));
    if (self == process.thread_selves.end()) continue;
    for (const std::uint32_t name : {self->first, self->second})
      by_last_call[name][life.last_call] = id;
  }
  for (const trace::DriverOverhead& overhead : process.overheads) {
    const auto named = by_last_call.find(overhead.thread);
    if (named == by_last_call.end()) continue;
    const auto living = named->second.lower_bound(overhead.start);
    if (living != named->second.end())
      timeline.overheads.push_back(
          {overhead.start, overhead.end, nullptr, living->second, overhead.kind});
  }
}

void add_devices(const trace::Process& process, Timeline& timeline) {
  for (const trace::NoticeText& notice : process.notices) {
    if (notice.kind != trace::NoticeKind::device) continue;
    Device& device = timeline.devices[notice.value];
    std::istringstream(notice.text) >> device.major >> device.minor >> device.multiprocessors >>
        device.clock_khz >> device.memory_clock_khz >> device.memory_bus_bits >> device.l2_bytes;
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

/// Drops readings whose events may have been recorded outside the recording window, unseen.
void drop_what_began_unseen(Timeline& timeline) {
  std::erase_if(timeline.readings, [&](const Reading& reading) {
    return std::ranges::any_of(
        std::array{reading.start.mark, reading.stop.mark}, [&](const Mark* mark) {
          return mark == nullptr || timeline.is_interrupted(mark->placed, reading.time);
        });
  });
}

void add_clock_reads(const RecordedProcess& recorded, const ThreadIds& ids, Timeline& timeline) {
  timeline.clock_reads.reserve(recorded.records.clock_reads.size());
  for (const trace::ThreadClockRead& read : recorded.records.clock_reads) {
    if (read.time >= recorded.recorded_until) continue;
    timeline.clock_reads.push_back({read.time, read.value, recorded.stacks.at(read.stack), 0,
                                    ids.at(read.tid, read.time), read.clock, read.flags});
  }
  std::ranges::stable_sort(timeline.clock_reads, {}, &ClockRead::time);
  WorkIndex next = 0;
  for (ClockRead& read : timeline.clock_reads) {
    while (next < timeline.work.size() && timeline.work[next].submitted < read.time) ++next;
    read.next_work = next;
  }
}

std::unique_ptr<Timeline> replay(const RecordedProcess& recorded, std::uint32_t position,
                                 const ThreadIds& ids) {
  const trace::Process& process = recorded.records;
  auto built = std::make_unique<Timeline>();
  Timeline& timeline = *built;
  timeline.process = position;
  timeline.job_size = std::max(1, recorded.identity.job_size);
  timeline.main_thread = static_cast<std::uint32_t>(process.header.pid);
  timeline.is_order_only = process.has(trace::NoticeKind::cupti_disabled);
  timeline.launches_block = process.has(trace::NoticeKind::launch_blocking);
  timeline.uses_nvidias_opencl = std::ranges::any_of(process.notices, [](const auto& notice) {
    constexpr std::int64_t nvidia = 0x10de;
    return notice.kind == trace::NoticeKind::opencl_vendor && notice.value == nvidia;
  });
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
  for_each_by_begin(process.calls, [&](trace::ThreadCall call) {
    if (call.begin >= recorded.recorded_until) return;
    call.tid = ids.at(call.tid, call.begin);
    builder.begin(call);
    if (call.op == trace::Op::overhead) {
      builder.add_overhead(call, static_cast<trace::OverheadKind>(call.count));
    } else if (call.op == trace::Op::open_window) {
      timeline.windows.push_back(call.begin);
      timeline.ordering.complete_all(call.begin);
      ranges.forget_open_ranges();
    } else if (call.op == trace::Op::thread_started) {
      const auto time = static_cast<Nanos>(call.object);
      timeline.thread_starts.push_back(
          {ids.at(static_cast<std::uint32_t>(call.queue), time), time, call.tid});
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
  estimate_unsampled_work(builder.shapes, timeline);
  add_clock_reads(recorded, ids, timeline);
  add_overheads(process, timeline);
  add_devices(process, timeline);
  timeline.had_own_profiler = process.has(trace::NoticeKind::cupti_handed_over);
  settle_unknown_calls(timeline);
  std::ranges::sort(timeline.thread_starts);
  if (!timeline.windows.empty()) drop_what_began_unseen(timeline);
  if (timeline.is_partial) timeline.unjoined_kernels = timeline.unjoined_copies = 0;
  return built;
}

}  // namespace

std::unique_ptr<const Timeline> build_timeline(const RecordedProcess& recorded,
                                               std::uint32_t position, bool shares_gpu) {
  auto timeline = replay(recorded, position, {});
  // Only a replay shows when the threads started.
  const ThreadIds ids(timeline->thread_starts);
  if (ids.any_is_reused()) {
    timeline.reset();
    timeline = replay(recorded, position, ids);
  }
  timeline->shares_gpu = shares_gpu;
  return timeline;
}

}  // namespace gputrace
