// The tables of formats 2 and later, as docs/trace-format.md describes them.
//
// Each `columns` function lists a table's columns once, for both the writer and the reader. Their
// order is the file's, so new ones go at the end.
#pragma once

#include <cstdint>
#include <string>

#include "launcher/timeline/evidence.h"

namespace gputrace {

enum class Section : std::uint8_t {
  run = 1,
  gaps,
  output,
  frames,
  stacks,
  process,
  stack_ids,
  texts,
  threads,
  notices,
  clock_reads,
  calls,
  api_calls,
  activities,
  commands,
  overheads,
  process_end,
  conditions,
  sources,
  end,
  user_code,
  rerun,
  rerun_output,
  rerun_places,
  values,
  rerun_values,
  rerun_timers,
  rerun_launches,
};

/// An id, and the text or the number that it stands for.
template <class Value>
struct Entry {
  std::uint32_t id = 0;
  Value value{};
};

struct RunRow {
  std::string conditions_problem;
  bool has_launcher = false;
  JobProcess launcher;
};

/// A row with frame zero opens a stack, and one follows for each of its frames.
struct StackRow {
  std::uint32_t stack = 0;
  /// Counted from one.
  std::uint32_t frame = 0;
};

struct SourceRow {
  std::string path;
  std::string relative_path;
  int number = 0;
  std::string text;
};

// Saved traces hold these values.
static_assert(static_cast<int>(trace::Op::destroy_graph) == 37);
static_assert(static_cast<int>(trace::OverheadKind::stall) == 6);
static_assert(static_cast<int>(trace::Precision::fp4) == 9);
static_assert(static_cast<int>(trace::NoticeKind::driver_unseen) == 23);

// `column(value)` takes a text or any value of the field's type, and `column(value, most)` an
// enumerator up to `most`. `time` and `date` take nanoseconds, and `end` those since another time.

void columns(auto& io, JobProcess& process) {
  io.column(process.host);
  io.column(process.pid);
  io.column(process.job_size);
  io.rank(process.rank, process.job_size);
  io.date(process.clock_offset);
}

void columns(auto& io, RunRow& run) {
  io.column(run.conditions_problem);
  io.column(run.has_launcher);
  columns(io, run.launcher);
}

void columns(auto& io, Gap& gap) {
  io.column(gap.kind);
  io.column(gap.message);
  io.column(gap.remedy);
}

void columns(auto& io, OutputStream& stream) {
  io.column(stream.name);
  io.column(stream.text);
}

void columns(auto& io, trace::SeenValue& seen) {
  io.column(seen.use, trace::ValueUse::divided);
  io.time(seen.time);
  io.column(seen.value);
  io.column(seen.operand);
}

void columns(auto& io, Rerun& rerun) {
  io.column(rerun.kind, Rerun::Kind::inspected);
  io.column(rerun.status);
  io.column(rerun.signal);
  io.column(rerun.took_another_path);
}

void columns(auto& io, ChangedTimer& timer) {
  io.column(timer.process);
  io.time(timer.start);
  io.time(timer.stop);
  io.column(timer.least);
  io.column(timer.most);
  io.column(timer.is_corrected);
  io.column(timer.has_guessed_lengths);
  io.column(timer.has_sound_runs);
  io.column(timer.is_displaced);
}

void columns(auto& io, trace::PlaceReport& place) {
  io.column(place.fingerprint);
  io.column(place.outcome, trace::PlaceOutcome::never_reached);
}

void columns(auto& io, trace::LaunchReport& launch) {
  io.column(launch.fingerprint);
  io.time(launch.length);
  for (trace::Counted* counted : {&launch.bytes, &launch.flops}) {
    io.column(counted->amount);
    io.column(counted->most);
  }
  io.column(launch.precision, trace::Precision::fp4);
  io.column(launch.has_zero_input);
  io.column(launch.status);
}

void columns(auto& io, Location& frame) {
  io.column(frame.file);
  io.column(frame.function);
  io.column(frame.module);
  io.line(frame.line);
  io.column(frame.address);
  io.column(frame.function_address);
  io.column(frame.is_python);
}

void columns(auto& io, StackRow& row) {
  io.column(row.stack);
  io.column(row.frame);
}

void columns(auto& io, RecordedProcess& process) {
  columns(io, process.identity);
  io.column(process.records.header.write_error);
  io.column(process.records.header.exited);
  io.column(process.records.damaged);
  io.column(process.recorded_until);
  io.column(process.is_still_running);
}

template <class Value>
void columns(auto& io, Entry<Value>& entry) {
  io.column(entry.id);
  io.column(entry.value);
}

void columns(auto& io, trace::NoticeText& notice) {
  io.column(notice.kind, trace::NoticeKind::driver_unseen);
  io.column(notice.value);
  io.column(notice.text);
}

void columns(auto& io, trace::ThreadClockRead& read) {
  io.column(read.tid);
  io.column(read.stack);
  io.time(read.time);
  io.date(read.value, read.time);
  io.column(read.clock);
  io.column(read.flags);
}

void columns(auto& io, trace::ThreadCall& call) {
  io.column(call.tid);
  io.column(call.stack);
  io.time(call.begin);
  io.end(call.end, call.begin);
  io.column(call.op, trace::Op::destroy_graph);
  io.column(call.flags);
  io.column(call.queue);
  io.column(call.object);
  io.column(call.status);
  io.column(call.holder);
  io.column(call.count);
  io.column(call.milliseconds);
}

void columns(auto& io, trace::ApiCall& call) {
  io.column(call.correlation);
  io.column(call.thread);
  io.column(call.reach);
  io.time(call.middle);
}

void columns(auto& io, trace::GpuActivity& activity) {
  io.column(activity.correlation);
  io.time(activity.start);
  io.end(activity.end, activity.start);
  io.column(activity.name);
  io.column(activity.kind, trace::ActivityKind::memset);
  io.column(activity.size);
  io.column(activity.is_pageable);
}

void columns(auto& io, trace::CommandTimes& times) {
  io.column(times.command);
  io.column(times.queued);
  io.device_time(times.start, times.queued);
  io.device_time(times.end, times.start);
  io.column(times.name);
  io.column(times.status);
  io.column(times.device);
  io.column(times.kind, trace::ActivityKind::memset);
  io.column(times.size);
}

void columns(auto& io, trace::DriverOverhead& overhead) {
  io.column(overhead.thread);
  io.time(overhead.start);
  io.end(overhead.end, overhead.start);
  io.column(overhead.kind, trace::OverheadKind::stall);
}

void columns(auto& io, ConditionSample& sample) {
  io.time(sample.time);
  io.column(sample.throttle_bits);
  io.column(sample.sm_mhz);
  io.column(sample.other_processes);
}

void columns(auto& io, SourceRow& row) {
  io.column(row.path);
  io.column(row.relative_path);
  io.line(row.number);
  io.column(row.text);
}

}  // namespace gputrace
