#include "launcher/verdicts/saved_verdicts.h"

#include <nlohmann/json.hpp>

namespace gputrace {
namespace {

using nlohmann::json;

template <class Value>
std::optional<Value> optional_in(const json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<Value>());
}

/// An unknown name gives the first of `all`.
template <class Enum>
Enum enumerator_in(const json& name, std::initializer_list<Enum> all) {
  const auto* const found =
      std::ranges::find(all, name.get<std::string>(), [](Enum one) { return name_of(one); });
  return found != all.end() ? *found : *all.begin();
}

Severity severity_in(const json& name) {
  return enumerator_in(name, {Severity::error, Severity::warning, Severity::note});
}

std::optional<Split> split_in(const json& parts) {
  if (parts.is_null()) return std::nullopt;
  Split split;
  for (const PartName& name : all_parts) split[name.part] = parts.value(std::string(name.key), 0.0);
  return split;
}

Location location_in(const json& from) {
  const auto name = [&](const char* key) { return Name(from.at(key).get<std::string>()); };
  return {name("file"),   from.at("line"),    name("function"),
          name("module"), from.at("address"), from.at("function_address")};
}

Finding finding_in(const json& from) {
  const json& why = from.at("explanation");
  return {
      .rule = from.at("rule"),
      .severity = severity_in(from.at("severity")),
      .count = from.at("count"),
      .timer_runs = from.at("timer_runs"),
      .explanation = {why.at("title"), why.at("message"), why.at("fix"), split_in(why.at("split"))},
      .location = location_in(from.at("location")),
      .relative_file = from.at("relative_file"),
      .excerpt = from.at("excerpt"),
      .printed = from.at("printed"),
      .main_work = from.at("main_work"),
      .has_other_work = from.at("has_other_work"),
      .processes = from.at("processes")};
}

TimerSummary timer_in(const json& from) {
  return {.kind = enumerator_in(from.at("kind"), {TimerKind::host_clock, TimerKind::cuda_event,
                                                  TimerKind::opencl_event}),
          .verdict = from.at("verdict"),
          .severity = severity_in(from.at("severity")),
          .name = from.at("name"),
          .start = location_in(from.at("start")),
          .stop = location_in(from.at("stop")),
          .printed = from.at("printed"),
          .split = split_in(from.at("split")),
          .first_split = split_in(from.at("first_split"))};
}

Report run_in(const json& from) {
  const json& state = from.at("conditions");
  Report report{.used_gpu = from.at("used_gpu"),
                .order_only = from.at("order_only"),
                .is_partial = from.at("is_partial"),
                .conditions = {state.at("samples"), state.at("unknown_because"),
                               state.at("throttle_reasons"), state.at("other_processes"),
                               state.at("lowest_sm_mhz"), state.at("highest_sm_mhz")}};
  for (const json& one : from.at("processes"))
    report.processes.push_back({one.at("host"), one.at("pid"), optional_in<int>(one.at("rank")),
                                one.at("job_size"), one.at("clock_offset")});
  for (const json& one : from.at("gaps"))
    report.gaps.push_back(
        {one.at("kind"), one.at("message"), one.at("remedy"), one.at("is_a_probe")});
  return report;
}

template <class Integer>
Integer integer_in(const json& value, Integer least, Integer most) {
  if (!value.is_number_integer() || value < least || value > most)
    throw std::runtime_error("a number is out of range");
  return value.get<Integer>();
}

Nanos time_in(const json& value) { return integer_in(value, -latest_time, latest_time); }
Nanos length_in(const json& value) { return integer_in<Nanos>(value, 0, latest_time); }

std::uint32_t position_in(const json& value,
                          std::size_t size = std::numeric_limits<std::uint32_t>::max() +
                                             std::size_t{1}) {
  return static_cast<std::uint32_t>(
      integer_in<std::int64_t>(value, 0, static_cast<std::int64_t>(size) - 1));
}

class ReportReader {
 public:
  void take(const std::string& kind, const json& value) {
    if (kind == "run") {
      start_run(value);
    } else if (kind == "finding") {
      Finding& finding = report.findings.emplace_back(finding_in(value));
      for (const std::uint32_t process : finding.processes)
        position_in(process, report.processes.size());
      runs_ = &finding.runs;
    } else if (kind == "timer") {
      runs_ = &report.timers.emplace_back(timer_in(value)).runs;
    } else if (kind == "runs" && runs_ != nullptr) {
      for (const json& run : value) runs_->push_back(measurement_of(run));
    } else if (kind == "kernel" || kind == "copy") {
      lengths_ = &(kind == "kernel" ? report.kernels : report.copies)
                      .emplace_back(WorkSummary{{}, value})
                      .lengths;
    } else if (kind == "range") {
      lengths_ = &report.ranges.emplace_back(RangeSummary{value}).lengths;
    } else if (kind == "lengths" && lengths_ != nullptr) {
      std::ranges::transform(value, std::back_inserter(*lengths_), length_in);
    } else if (kind == "busy" && !report.ranges.empty()) {
      std::ranges::transform(value, std::back_inserter(report.ranges.back().busy), length_in);
    } else if (kind == "names") {
      for (const json& name : value) report.picture.names.push_back(name);
    } else if (kind == "slices") {
      add_slices(value);
    } else if (kind != "picture" && kind != "end") {
      throw std::runtime_error("a record is of no known kind, or out of place");
    }
    last_kind = kind;
  }

  /// The file ended among the runs or lengths of its last item.
  void drop_unfinished_item() {
    if (!report.ranges.empty()) {
      report.ranges.pop_back();
    } else if (!report.copies.empty()) {
      report.copies.pop_back();
    } else if (!report.kernels.empty()) {
      report.kernels.pop_back();
    } else if (!report.timers.empty()) {
      report.timers.pop_back();
    }
  }

  Report report;
  std::string last_kind;

 private:
  void start_run(const json& value) {
    if (!last_kind.empty()) throw std::runtime_error("it has a second run");
    report = run_in(value);
    for (const JobProcess& process : report.processes) {
      within(process.clock_offset, -latest_time, latest_date);
      within(process.rank.value_or(0), 0, std::max(process.job_size, 1) - 1);
    }
  }

  [[nodiscard]] Measurement measurement_of(const json& run) const {
    const Nanos start = time_in(run.at(2));
    return {position_in(run.at(0), report.processes.size()),
            position_in(run.at(1)),
            start,
            start + length_in(run.at(3)),
            time_in(run.at(4)),
            {position_in(run.at(5)), position_in(run.at(6))},
            {optional_in<double>(run.at(7)), optional_in<double>(run.at(8)),
             optional_in<double>(run.at(9))}};
  }

  void add_slices(const json& numbers) {
    for (std::size_t i = 0; i < numbers.size(); i += 7) {
      const auto field = [&](std::size_t offset) -> const json& { return numbers.at(i + offset); };
      last_begin_ = time_in(last_begin_ + time_in(field(5)));
      report.picture.slices.push_back(
          {last_begin_, last_begin_ + length_in(field(6)),
           position_in(field(1), report.processes.size()), position_in(field(2)),
           position_in(field(3), report.picture.names.size()), position_in(field(4)),
           static_cast<SliceKind>(
               position_in(field(0), static_cast<std::size_t>(SliceKind::timer)))});
    }
  }

  std::vector<Measurement>* runs_ = nullptr;
  std::vector<Nanos>* lengths_ = nullptr;
  Nanos last_begin_ = 0;
};

}  // namespace

Report read_saved_verdicts(TraceReader& reader, bool with_picture) try {
  ReportReader records;
  bool has_whole_report = false;
  while (const auto line = reader.line()) {
    if (!with_picture && line->starts_with(R"({"slices")")) continue;
    // Parsing a line takes up to 50 times its length in memory, and its result about 4 times.
    reader.check_room(50 * line->size());
    reader.reserve(4 * line->size() + sizeof(Finding));
    const json record = json::parse(*line);
    if (!record.is_object() || record.size() != 1) throw std::runtime_error("a line is no record");
    records.take(record.begin().key(), record.begin().value());
    has_whole_report = has_whole_report || records.last_kind == "picture";
  }
  if (records.last_kind != "end" || reader.is_cut_short()) {
    if (!has_whole_report) records.drop_unfinished_item();
    records.report.gaps.push_back(reader.truncation(
        has_whole_report ? "part of the timeline" : "findings, timers and kernels"));
  }
  return std::move(records.report);
} catch (const json::exception& error) {
  throw reader.corruption(error);
} catch (const std::runtime_error& error) {
  throw reader.corruption(error);
}

}  // namespace gputrace
