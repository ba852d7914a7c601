// Builds a process's trace by hand, with a clock that moves 1 µs a call.
#pragma once

#include <set>
#include <string>

#include "launcher/analysis/analysis.h"
#include "launcher/timeline/output_filter.h"

namespace gputrace::test {

using trace::Handle;
using trace::Op;

inline constexpr Handle legacy = trace::legacy_queue;

template <class Record>
trace::Batches<Record> in_batches(const std::vector<Record>& records) {
  constexpr std::size_t batch_size = 7;
  trace::Batches<Record> batches{.record_count = records.size()};
  for (std::size_t first = 0; first < records.size(); first += batch_size) {
    const auto part =
        std::span(records).subspan(first, std::min(batch_size, records.size() - first));
    auto& batch = batches.all.emplace_back();
    batch.read = [own = std::vector(part.begin(), part.end())] { return own; };
    if constexpr (std::is_same_v<Record, trace::ThreadCall>)
      batch.begin = std::ranges::min(part, {}, &Record::begin).begin;
  }
  return batches;
}

class TraceBuilder {
 public:
  TraceBuilder() {
    process.header.exited = 1;
    name_kernels("_Z4spind");
  }

  /// For those that follow.
  void name_kernels(const std::string& name) {
    kernel_name_ = static_cast<trace::Id>(1000 + std::hash<std::string>()(name) % 1'000'000);
    process.texts[kernel_name_] = name;
  }

  /// Each `site` is a stack of its own.
  trace::ThreadCall& call(Op op, Handle queue = 0, Handle object = 0, std::uint16_t flags = 0,
                          trace::Id site = 1) {
    sites_.insert(site);
    now += 1000;
    calls.push_back({{.stack = site,
                      .begin = now,
                      .end = now + 500,
                      .queue = queue,
                      .object = object,
                      .op = op,
                      .flags = flags},
                     thread});
    return calls.back();
  }

  Handle event(std::uint16_t flags = 0) {
    return call(Op::create_event, 0, ++last_handle_, flags).object;
  }
  Handle stream(std::uint16_t flags = trace::flag::independent) {
    return call(Op::create_queue, ++last_handle_, 0, flags).queue;
  }
  void record(Handle event, Handle queue = legacy) { call(Op::mark_queue, queue, event); }
  void wait_all() {
    call(Op::wait_context).end = std::max(now + 1500, gpu_free_);
    now = std::max(now, gpu_free_);
  }

  /// Gives the last call an activity, which starts when the one before it has ended.
  void activity(double ms, trace::ActivityKind kind = trace::ActivityKind::kernel) {
    const auto correlation = static_cast<std::uint32_t>(calls.size());
    api_calls.push_back({.correlation = correlation, .thread = thread, .middle = now + 250});
    const Nanos start = std::max(now + 500, gpu_free_);
    gpu_free_ = start + static_cast<Nanos>(ms * 1e6);
    activities.push_back({.correlation = correlation,
                          .start = start,
                          .end = gpu_free_,
                          .name = kernel_name_,
                          .kind = kind,
                          .size = launch_size});
  }
  void kernel(double ms, Handle queue = legacy) {
    call(Op::kernel, queue);
    activity(ms);
  }

  void read(Handle start, Handle stop, double ms, trace::Id site = 2) {
    call(Op::read_interval, start, stop, 0, site).milliseconds = static_cast<float>(ms);
  }
  void fail_to_read(Handle start, Handle stop, std::int16_t status, trace::Id site = 2) {
    call(Op::read_interval, start, stop, trace::flag::poll, site).status = status;
  }

  /// Returns the time read, in milliseconds. These stacks have no code, so only printing it can
  /// make an interval a timer.
  double clock(trace::Id site, std::uint8_t flags = 0) {
    sites_.insert(site);
    now += 1000;
    process.clock_reads.push_back(
        {{.stack = site, .time = now, .value = now, .clock = clock_id, .flags = flags}, thread});
    return to_ms(now);
  }
  void sleep(double ms) { now += static_cast<Nanos>(ms * 1e6); }

  void overhead(trace::OverheadKind kind, double ms) {
    trace::ThreadCall& made = call(Op::overhead);
    made.count = static_cast<std::uint32_t>(kind);
    sleep(ms);
    made.end = now;
  }

  void switch_off_gpu_times() {
    activities.clear();
    api_calls.clear();
    process.notices.push_back({.kind = trace::NoticeKind::cupti_disabled});
  }

  [[nodiscard]] trace::Process finished() const {
    trace::Process whole = process;
    std::vector<trace::NativeFrames> stacks;
    stacks.reserve(sites_.size());
    for (const trace::Id site : sites_)
      stacks.push_back({site, {{.address = std::uint64_t{site} * 16}}});
    whole.stacks = in_batches(stacks);
    whole.calls = in_batches(calls);
    whole.api_calls = in_batches(api_calls);
    whole.activities = in_batches(activities);
    return whole;
  }

  [[nodiscard]] Evidence evidence() const {
    Evidence all{.output = {{"stdout"}}, .symbolizer = std::make_unique<Symbolizer>()};
    all.processes.push_back({.records = finished(),
                             .stacks = all.symbolizer->stacks_of(finished()),
                             .recorded_until = recorded_until});
    for (auto& [id, stack] : all.processes[0].stacks.by_id) {
      if (!is_the_users) break;
      stack = &all.saved_stacks.emplace_back([line = static_cast<int>(id)] {
        return std::vector<Location>{{"/home/a.cu", line, "main", "/home/a"}};
      });
    }
    for (const auto& [site, own] : frames)
      all.processes[0].stacks.by_id[site] = &all.saved_stacks.emplace_back([own] { return own; });
    all.values = values;
    OutputFilter filter;
    filter.add(output, all.output[0].text);
    filter.finish(all.output[0].text);
    return all;
  }

  [[nodiscard]] Report report() const { return judge(evidence()); }

  /// Each as its verdict, and then its rule if it has one.
  [[nodiscard]] std::vector<std::string> claims() const {
    std::vector<std::string> found;
    for (const JudgedClaim& claim : report().claims)
      found.push_back(std::string(name_of(claim.verdict)) +
                      (claim.rule.empty() ? "" : ' ' + claim.rule));
    return found;
  }

  /// Each as "rule severity".
  [[nodiscard]] std::vector<std::string> findings() const {
    std::vector<std::string> found;
    for (const Finding& finding : report().findings) {
      found.push_back(finding.rule + ' ' + std::string(name_of(finding.severity)));
    }
    return found;
  }

  /// All but the three lists below.
  trace::Process process;
  std::vector<trace::ThreadCall> calls;
  std::vector<trace::ApiCall> api_calls;
  std::vector<trace::GpuActivity> activities;
  std::string output;
  /// The floats that the program was seen to format or divide.
  std::vector<trace::SeenValue> values;
  /// Each site is that line of one function of the user's.
  bool is_the_users = false;
  /// The stacks of the sites that have their own.
  std::map<trace::Id, std::vector<Location>> frames;
  Nanos recorded_until = never;
  std::uint32_t thread = 1;
  decltype(trace::ClockRead::clock) clock_id = CLOCK_MONOTONIC;
  std::uint32_t launch_size = 0;
  Nanos now = 1'000'000;

 private:
  std::set<trace::Id> sites_;
  trace::Id kernel_name_ = 0;
  Handle last_handle_ = 100;
  Nanos gpu_free_ = 0;
};

}  // namespace gputrace::test
