#include "launcher/saved/save.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "launcher/saved/density.h"
#include "launcher/saved/format.h"
#include "launcher/saved/table.h"
#include "launcher/saved/trace_reader.h"
#include "launcher/timeline/call_order.h"
#include "trace/build.h"

namespace gputrace {
namespace {

/// Turns a record's fields into a row.
struct RowWriter {
  TableWriter table;
  Row row;

  void column(const std::string& text) { table.add_text(text); }
  void column(Name name) { column(*name); }
  void column(float value) { row.push_back(std::bit_cast<std::uint32_t>(value)); }
  void column(double value) { row.push_back(std::bit_cast<std::int64_t>(value)); }
  void column(const auto& value, const auto&... /*most*/) {
    row.push_back(static_cast<std::int64_t>(value));
  }
  void line(int number) { column(std::max(number, 0)); }
  void rank(std::optional<int> number, int /*job_size*/) { column(number.value_or(-1)); }
  void time(Nanos value) { column(value); }
  void date(Nanos value, Nanos origin = 0) { column(value - origin); }
  void end(Nanos value, Nanos begin) { column(value - begin); }
  void device_time(std::uint64_t value, std::uint64_t origin) { column(value - origin); }
};

class TraceWriter {
 public:
  explicit TraceWriter(int descriptor) : file_(gzdopen(descriptor, "wb1"), gzclose) {
    write(fmt::format("{}\"version\":{},\"release\":\"{}\"}}\n", trace_signature, newest_format,
                      trace::version));
  }

  template <class Record>
  void add(Section section, Record record) {
    if (section != section_ || rows_.table.is_full()) flush();
    section_ = section;
    rows_.row.clear();
    columns(rows_, record);
    rows_.table.add(rows_.row);
  }

  void add_all(Section section, const auto& records) {
    for (const auto& record : records) add(section, record);
  }

  /// In the order of their ids, so that equal evidence gives equal bytes.
  template <class Value>
  void add_entries(Section section, const std::unordered_map<std::uint32_t, Value>& values) {
    for (const auto& [id, value] : std::map(values.begin(), values.end()))
      add(section, Entry<Value>{id, value});
  }

  void mark(Section section) { add(section, Entry<int>{}); }

  void close() {
    flush();
    if (gzclose(file_.release()) != Z_OK) fail();
  }

 private:
  [[noreturn]] static void fail() { throw std::system_error(errno, std::generic_category()); }

  void write(std::string_view bytes) {
    if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  }

  void flush() {
    const std::string table = rows_.table.take();
    if (table.empty()) return;
    std::string field;
    protozero::pbf_writer(field).add_message(static_cast<protozero::pbf_tag_type>(section_), table);
    compress_within_limit(memory_for(section_, table));
    write(field);
  }

  /// Turns compression off while the file is too small for its contents (see density.h). The margin
  /// covers the tables that come last.
  void compress_within_limit(std::size_t table_memory) {
    constexpr std::size_t margin = std::size_t{32} << 20U;
    memory_ += table_memory;
    const auto size = static_cast<std::size_t>(std::max<z_off_t>(gzoffset(file_.get()), 0));
    const int level = memory_ + margin > most_memory_for(size) ? Z_NO_COMPRESSION : Z_BEST_SPEED;
    if (gzsetparams(file_.get(), level, Z_DEFAULT_STRATEGY) != Z_OK) fail();
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  Section section_ = Section::run;
  RowWriter rows_;
  std::size_t memory_ = 0;
};

void add_output(TraceWriter& out, Section section, std::span<const OutputStream> streams) {
  constexpr std::size_t piece = std::size_t{1} << 20U;
  for (const OutputStream& stream : streams) {
    for (std::size_t at = 0; at < stream.text.size(); at += piece)
      out.add(section, OutputStream{stream.name, stream.text.substr(at, piece)});
  }
}

using StackNumbers = std::unordered_map<const Stack*, std::uint32_t>;

/// Writes each different frame once.
class StackWriter {
 public:
  explicit StackWriter(TraceWriter& out) : out_(out) {}

  void add(const Stacks& stacks, bool with_frames) {
    for (const auto& [id, stack] : std::map(stacks.by_id.begin(), stacks.by_id.end())) {
      const auto [number, is_new] = numbers_.try_emplace(stack, numbers_.size());
      if (!is_new) continue;
      rows_.push_back({number->second, 0});
      if (!with_frames) continue;
      for (const Location& frame : stack->raw_frames())
        rows_.push_back({number->second, number_of(frame)});
    }
  }

  StackNumbers finish() {
    out_.add_all(Section::stacks, rows_);
    return std::move(numbers_);
  }

 private:
  std::uint32_t number_of(const Location& frame) {
    const auto [known, is_new] = frames_.try_emplace(
        {frame.address, frame.line, frame.module.id(), frame.function.id()}, frames_.size() + 1);
    if (is_new) out_.add(Section::frames, frame);
    return known->second;
  }

  TraceWriter& out_;
  StackNumbers numbers_;
  std::map<std::tuple<std::uint64_t, int, const void*, const void*>, std::uint32_t> frames_;
  std::vector<StackRow> rows_;
};

/// A process that made no GPU call needs only to tell its stacks apart, and gets no frames.
StackNumbers add_stacks(TraceWriter& out, const Evidence& evidence) {
  StackWriter writer(out);
  for (const bool has_calls : {true, false}) {
    for (const RecordedProcess& process : evidence.processes) {
      if (has_calls == (process.records.calls.record_count > 0))
        writer.add(process.stacks, has_calls);
    }
  }
  return writer.finish();
}

/// For each stack that a finding may point to, how many source lines it may quote, ending at each
/// frame's line.
using Quoted = std::unordered_map<const Stack*, int>;

int lines_to_quote(const trace::Call& call) {
  using trace::Op;
  if (call.op == Op::read_interval || call.op == Op::read_timestamp ||
      (call.op == Op::wait_event && (call.flags & trace::flag::poll) != 0))
    return Sources::most_lines;
  return trace::uses_gpu(call) ? 1 : 0;
}

void add_process(TraceWriter& out, const RecordedProcess& process, const StackNumbers& numbers,
                 Quoted& quoted) {
  const trace::Process& records = process.records;
  out.add(Section::process,
          RecordedProcess{.identity = process.identity,
                          .records = {.header = records.header, .damaged = records.damaged},
                          .recorded_until = process.recorded_until,
                          .is_still_running = process.is_still_running});
  std::unordered_map<std::uint32_t, std::uint32_t> stack_ids;
  for (const auto& [id, stack] : process.stacks.by_id) stack_ids[id] = numbers.at(stack);
  out.add_entries(Section::stack_ids, stack_ids);
  if (records.calls.record_count > 0) out.add_entries(Section::texts, records.texts);
  out.add_entries(Section::threads, records.thread_selves);
  out.add_all(Section::notices, records.notices);
  out.add_all(Section::clock_reads, records.clock_reads);
  for_each_by_begin(records.calls, [&](const trace::ThreadCall& call) {
    out.add(Section::calls, call);
    int& lines = quoted[process.stacks.at(call.stack)];
    lines = std::max(lines, lines_to_quote(call));
  });
  records.api_calls.for_each([&](const auto& call) { out.add(Section::api_calls, call); });
  records.activities.for_each(
      [&](const auto& activity) { out.add(Section::activities, activity); });
  out.add_all(Section::commands, records.commands);
  out.add_all(Section::overheads, records.overheads);
  out.mark(Section::process_end);
  if (records.calls.record_count == 0) return;
  for (const trace::ClockRead& read : records.clock_reads)
    quoted[process.stacks.at(read.stack)] = Sources::most_lines;
}

void add_sources(TraceWriter& out, const Sources& sources, const Quoted& quoted) {
  std::map<std::string, std::set<int>> wanted;
  for (const auto& [stack, count] : quoted) {
    for (const Location& frame : stack->frames()) {
      if (!frame.is_user_code() && &frame != &stack->site()) continue;
      for (int i = 0; i < count; ++i) wanted[frame.file].insert(frame.line - i);
    }
  }
  for (const auto& [path, numbers] : wanted) {
    const SourceFile& file = sources.file(path);
    for (const int number : numbers) {
      if (file.lines.contains(number))
        out.add(Section::sources,
                SourceRow{path, file.relative_path, number, file.lines.at(number)});
    }
  }
}

}  // namespace

// What a report needs most comes first, in case the file is cut short.
void save_trace(const Evidence& evidence, int descriptor) {
  TraceWriter out(descriptor);
  out.add(Section::run, RunRow{evidence.conditions.problem, evidence.launcher.has_value(),
                               evidence.launcher.value_or(JobProcess{})});
  for (const std::string& glob : evidence.user_code)
    out.add(Section::user_code, Entry<std::string>{0, glob});
  add_output(out, Section::output, evidence.output);
  out.add_all(Section::values, evidence.values);
  for (const Rerun& rerun : evidence.reruns) {
    out.add(Section::rerun, Rerun{.kind = rerun.kind,
                                  .status = rerun.status,
                                  .signal = rerun.signal,
                                  .took_another_path = rerun.took_another_path});
    out.add_all(Section::rerun_timers, rerun.timers);
    out.add_all(Section::rerun_values, rerun.values);
    out.add_all(Section::rerun_places, rerun.places);
    out.add_all(Section::rerun_launches, rerun.launches);
    add_output(out, Section::rerun_output, rerun.output);
  }
  const StackNumbers numbers = add_stacks(out, evidence);
  out.add_all(Section::gaps, evidence.all_gaps());
  Quoted quoted;
  for (const RecordedProcess& process : evidence.processes)
    add_process(out, process, numbers, quoted);
  out.add_all(Section::conditions, evidence.conditions.samples);
  add_sources(out, evidence.sources, quoted);
  out.mark(Section::end);
  out.close();
}

}  // namespace gputrace
