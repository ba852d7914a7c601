#include "launcher/saved/load.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "launcher/saved/density.h"
#include "launcher/saved/format.h"
#include "launcher/saved/table.h"

namespace gputrace {
namespace {

/// Fills records' fields from a table's rows, and refuses values that would break the analysis.
class RowReader {
 public:
  explicit RowReader(std::string_view message) : table_(message) {}

  template <class Record>
  std::vector<Record> records() {
    std::vector<Record> all(table_.size());
    for (row_ = 0; row_ < all.size(); ++row_) {
      column_ = 0;
      columns(*this, all[row_]);
    }
    return all;
  }

  void column(std::string& text) { text = table_.text(text_++); }
  void column(Name& name) { name = table_.text(text_++); }
  void column(float& value) { value = std::bit_cast<float>(static_cast<std::uint32_t>(next())); }
  void column(double& value) { value = std::bit_cast<double>(next()); }
  template <class Value>
  void column(Value& value) {
    value = static_cast<Value>(next());
  }
  template <class Enum>
  void column(Enum& value, Enum most) {
    value = static_cast<Enum>(within(next(), 0, static_cast<std::int64_t>(most)));
  }
  void line(int& number) {
    number = static_cast<int>(within(next(), 0, std::numeric_limits<int>::max()));
  }
  void rank(std::optional<int>& number, int job_size) {
    const auto value = static_cast<int>(within(next(), -1, std::max(job_size, 1) - 1));
    if (value >= 0) number = value;
  }
  void time(Nanos& value) { value = within(next(), -latest_time, latest_time); }
  void date(Nanos& value, Nanos origin = 0) {
    value = origin + within(next(), -latest_time, latest_date);
  }
  void end(Nanos& value, Nanos begin) { value = begin + within(next(), -latest_time, latest_time); }
  void device_time(std::uint64_t& value, std::uint64_t origin) {
    value = origin + static_cast<std::uint64_t>(next());
  }

 private:
  std::int64_t next() { return table_.at(row_, column_++); }

  Table table_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  std::size_t text_ = 0;
};

template <class Record>
std::vector<Record> records_in(std::string_view message) {
  return RowReader(message).records<Record>();
}

template <class Record>
void append(std::vector<Record>& records, std::string_view message) {
  std::ranges::move(records_in<Record>(message), std::back_inserter(records));
}

template <class Value>
void insert(std::unordered_map<std::uint32_t, Value>& values, std::string_view message) {
  for (const Entry<Value>& entry : records_in<Entry<Value>>(message))
    values[entry.id] = entry.value;
}

/// Stores the batch packed, to be unpacked again when it is needed. Returns its records.
template <class Record>
std::vector<Record> add_batch(trace::Batches<Record>& batches, std::string_view message) {
  std::vector<Record> records = records_in<Record>(message);
  batches.all.push_back({.read = [own = std::string(message)] { return records_in<Record>(own); }});
  batches.record_count += records.size();
  return records;
}

class EvidenceLoader {
 public:
  void take(Section section, std::string_view message) {
    const bool is_of_process = section > Section::process && section <= Section::process_end;
    if (is_of_process != is_in_process() || last_ == Section::end)
      throw std::runtime_error("a record is out of place");
    if (section >= Section::user_code) return take_for_options(section, message);
    last_ = section;
    if (is_of_process) {
      take_for(evidence_.processes.back(), section, message);
    } else {
      take_for_run(section, message);
    }
  }

  Evidence finish(const TraceReader& reader) {
    if (is_in_process()) keep_what_is_whole(evidence_.processes.back());
    if (last_ != Section::end || reader.is_cut_short())
      evidence_.gaps.push_back(reader.truncation(
          last_ >= Section::conditions ? "source lines" : "findings, timers and kernels"));
    // Drop a partial last line, since a number that is cut off would be read as another number.
    for (OutputStream& stream : evidence_.output) stream.text.erase(stream.text.rfind('\n') + 1);
    // The last run's output may be cut too, unless some later table follows it.
    if (last_ <= Section::output) evidence_.reruns.clear();
    std::ranges::stable_sort(evidence_.conditions.samples, {}, &ConditionSample::time);
    evidence_.sources = Sources(std::move(sources_));
    evidence_.add_user_code(user_code_);
    return std::move(evidence_);
  }

 private:
  [[nodiscard]] bool is_in_process() const {
    return last_ >= Section::process && last_ < Section::process_end;
  }

  /// These tables have no fixed place in the order.
  void take_for_options(Section section, std::string_view message) {
    std::vector<Rerun>& reruns = evidence_.reruns;
    if (section == Section::user_code) {
      for (const auto& glob : records_in<Entry<std::string>>(message))
        user_code_.push_back(glob.value);
    } else if (section == Section::values) {
      append(evidence_.values, message);
    } else if (section == Section::rerun) {
      append(reruns, message);
    } else if (section == Section::rerun_timers) {
      append(reruns.at(reruns.size() - 1).timers, message);
    } else if (section == Section::rerun_values) {
      append(reruns.at(reruns.size() - 1).values, message);
    } else if (section == Section::rerun_launches) {
      append(reruns.at(reruns.size() - 1).launches, message);
    } else if (section == Section::rerun_places) {
      append(reruns.at(reruns.size() - 1).places, message);
    } else {
      add_output(reruns.at(reruns.size() - 1).output, message);
    }
  }

  void take_for_run(Section section, std::string_view message) {
    switch (section) {
      case Section::run:
        for (const RunRow& run : records_in<RunRow>(message)) {
          evidence_.conditions.problem = run.conditions_problem;
          if (run.has_launcher) evidence_.launcher = run.launcher;
        }
        return;
      case Section::gaps:
        return append(evidence_.gaps, message);
      case Section::output:
        return add_output(evidence_.output, message);
      case Section::frames:
        return append(stacks_->frames, message);
      case Section::stacks:
        return add_stacks(message);
      case Section::process:
        evidence_.processes.push_back(std::move(records_in<RecordedProcess>(message).at(0)));
        evidence_.processes.back().records.header.pid = evidence_.processes.back().identity.pid;
        last_call_ = 0;
        return;
      case Section::conditions:
        return append(evidence_.conditions.samples, message);
      case Section::sources:
        for (const SourceRow& row : records_in<SourceRow>(message)) {
          sources_[row.path].relative_path = row.relative_path;
          sources_[row.path].lines[row.number] = row.text;
        }
        return;
      default:
        return;
    }
  }

  void take_for(RecordedProcess& process, Section section, std::string_view message) {
    trace::Process& records = process.records;
    switch (section) {
      case Section::stack_ids:
        for (const auto [id, number] : records_in<Entry<std::uint32_t>>(message))
          process.stacks.by_id[id] = &evidence_.saved_stacks.at(number);
        return;
      case Section::texts:
        return insert(records.texts, message);
      case Section::threads:
        return insert(records.thread_selves, message);
      case Section::notices:
        return append(records.notices, message);
      case Section::clock_reads:
        return append(records.clock_reads, message);
      case Section::calls:
        return add_calls(records.calls, message);
      case Section::api_calls:
        add_batch(records.api_calls, message);
        return;
      case Section::activities:
        add_batch(records.activities, message);
        return;
      case Section::commands:
        return append(records.commands, message);
      case Section::overheads:
        return append(records.overheads, message);
      default:
        return;
    }
  }

  static void add_output(std::vector<OutputStream>& output, std::string_view message) {
    // A run keeps up to 258 MB of a stream, and 64 MB of files.
    constexpr std::size_t most_in_stream = std::size_t{300} << 20U;
    for (OutputStream& piece : records_in<OutputStream>(message)) {
      if (!output.empty() && output.back().name == piece.name) {
        if (output.back().text.size() > most_in_stream)
          throw std::runtime_error("its output is too long");
        output.back().text += piece.text;
      } else {
        output.push_back(std::move(piece));
      }
    }
  }

  void add_stacks(std::string_view message) {
    // The interposer keeps a few hundred frames, and each has some that were inlined.
    constexpr std::int64_t most_frames = 65'536;
    for (const auto [stack, frame] : records_in<StackRow>(message)) {
      if (within(frame, 0, std::ssize(stacks_->frames)) > 0) {
        within(std::ssize(stacks_->positions.at(stack)), 0, most_frames);
        stacks_->positions.at(stack).push_back(frame - 1);
        continue;
      }
      evidence_.saved_stacks.emplace_back([all = stacks_, number = stacks_->positions.size()] {
        std::vector<Location> frames;
        for (const std::uint32_t position : all->positions[number])
          frames.push_back(all->frames[position]);
        return frames;
      });
      stacks_->positions.emplace_back();
    }
  }

  void add_calls(trace::Batches<trace::ThreadCall>& calls, std::string_view message) {
    const std::vector<trace::ThreadCall> added = add_batch(calls, message);
    if (!std::ranges::is_sorted(added, {}, &trace::Call::begin))
      throw std::runtime_error("calls are out of order");
    for (const trace::Call& call : added) {
      if (call.op == trace::Op::read_timestamp)
        within(call.count, 0, static_cast<int>(trace::Timestamp::ended));
    }
    calls.all.back().begin = added.at(0).begin;
    last_call_ = added.back().begin;
  }

  /// For a truncated trace. Calls are saved in time order, so those read are a valid start. GPU
  /// times are unordered, so an incomplete set is dropped: it could understate a graph's time.
  void keep_what_is_whole(RecordedProcess& process) const {
    process.is_truncated = true;
    if (last_ <= Section::calls)
      process.recorded_until = std::min(process.recorded_until, last_call_);
    if (last_ > Section::activities) return;
    process.records.api_calls = {};
    process.records.activities = {};
  }

  struct SavedStacks {
    std::vector<Location> frames;
    /// For each stack, its frames.
    std::vector<std::vector<std::uint32_t>> positions;
  };

  Evidence evidence_;
  std::shared_ptr<SavedStacks> stacks_ = std::make_shared<SavedStacks>();
  std::map<std::string, SourceFile> sources_;
  std::vector<std::string> user_code_;
  Section last_ = Section::run;
  Nanos last_call_ = 0;
};

/// The file is one message, which is read a field at a time. Returns false at its end.
bool read_field(TraceReader& reader, EvidenceLoader& loader) {
  constexpr std::size_t longest_head = 2 * std::size_t{protozero::max_varint_length};
  const std::string_view head = reader.peek(longest_head);
  const char* next = head.data();
  std::int64_t key = 0;
  std::int64_t size = 0;
  try {
    key = static_cast<std::int64_t>(protozero::decode_varint(&next, head.end()));
    size = static_cast<std::int64_t>(protozero::decode_varint(&next, head.end()));
  } catch (const protozero::end_of_buffer_exception&) {
    return false;
  }
  if (key % 8 != 2 || key < 8 || key / 8 > static_cast<int>(Section::rerun_launches))
    throw std::runtime_error("a record is of no known kind");
  if (size < 0 || std::cmp_greater(size, longest_record))
    throw std::runtime_error("a record is longer than 64 MB");
  reader.skip(static_cast<std::size_t>(next - head.data()));
  const std::string_view message = reader.peek(static_cast<std::size_t>(size));
  reader.skip(message.size());
  if (std::ssize(message) < size) return false;
  const auto section = static_cast<Section>(key / 8);
  reader.reserve(memory_for(section, message));
  loader.take(section, message);
  return true;
}

}  // namespace

Evidence load_evidence(TraceReader& reader) try {
  EvidenceLoader loader;
  while (read_field(reader, loader)) {
  }
  return loader.finish(reader);
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& error) {
  throw reader.corruption(error);
}

}  // namespace gputrace
