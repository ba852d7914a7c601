// Reads a saved trace. Nothing in the file is trusted.
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <memory>
#include <utility>

#include "launcher/saved/format.h"
#include "launcher/saved/saved_trace.h"

namespace gputrace {
namespace {

using nlohmann::json;

class Lines {
 public:
  explicit Lines(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_)
      throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  }

  bool starts_with(std::string_view text) {
    fill();
    return buffer_.starts_with(text);
  }

  /// Nothing at the end, where half a line does not count.
  std::optional<std::string_view> next() {
    std::size_t end = buffer_.find('\n', start_);
    while (end == std::string::npos) {
      buffer_.erase(0, std::exchange(start_, 0));
      const std::size_t searched = buffer_.size();
      if (searched > longest_record) throw std::runtime_error("a record is longer than 64 MB");
      if (!fill()) break;
      end = buffer_.find('\n', searched);
    }
    if (!problem_.empty()) throw std::runtime_error(problem_);
    if (end == std::string::npos) return std::nullopt;
    const std::size_t start = std::exchange(start_, end + 1);
    return std::string_view(buffer_).substr(start, end - start);
  }

  [[nodiscard]] bool is_cut_short() const { return status_ == Z_BUF_ERROR; }
  [[nodiscard]] bool is_damaged() const { return status_ == Z_DATA_ERROR; }

 private:
  bool fill() {
    constexpr unsigned block = 1U << 16U;
    const std::size_t old_size = buffer_.size();
    buffer_.resize(old_size + block);
    const int count = gzread(file_.get(), &buffer_[old_size], block);
    buffer_.resize(old_size + static_cast<std::size_t>(std::max(count, 0)));
    gzerror(file_.get(), &status_);
    if (count < 0)
      problem_ = status_ == Z_ERRNO ? std::strerror(errno) : "its compressed data fails its check";
    return count > 0;
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::string buffer_;
  std::size_t start_ = 0;
  int status_ = Z_OK;
  std::string problem_;
};

/// Sums and differences of a few such times cannot overflow.
constexpr Nanos latest_time = Nanos{1} << 58U;
constexpr Nanos latest_date = Nanos{1} << 62U;

template <class Integer>
Integer within(const json& value, Integer least, Integer most) {
  if (!value.is_number_integer() || value < least || value > most)
    throw std::runtime_error("a number is out of range");
  return value.get<Integer>();
}

Nanos time_in(const json& value) { return within(value, -latest_time, latest_time); }
Nanos length_in(const json& value) { return within<Nanos>(value, 0, latest_time); }

std::uint32_t position_in(const json& value,
                          std::size_t size = std::numeric_limits<std::uint32_t>::max() +
                                             std::size_t{1}) {
  return static_cast<std::uint32_t>(
      within<std::int64_t>(value, 0, static_cast<std::int64_t>(size) - 1));
}

class TraceReader {
 public:
  void take(const std::string& kind, const json& value) {
    if (kind == "run") {
      start_run(value);
    } else if (kind == "finding") {
      Finding& finding = report.findings.emplace_back(value);
      for (const std::uint32_t process : finding.processes)
        position_in(process, report.processes.size());
      runs_ = &finding.runs;
    } else if (kind == "timer") {
      runs_ = &report.timers.emplace_back(value).runs;
    } else if (kind == "runs" && runs_ != nullptr) {
      for (const json& run : value) runs_->push_back(measurement_of(run));
    } else if (kind == "kernel" || kind == "copy") {
      lengths_ = &(kind == "kernel" ? report.kernels : report.copies)
                      .emplace_back(WorkSummary{value})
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
    value.get_to(report);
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
            {run.at(7).get<std::optional<double>>(), run.at(8).get<std::optional<double>>(),
             run.at(9).get<std::optional<double>>()}};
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

Report read_records(Lines& lines, const std::filesystem::path& file, bool with_picture) {
  TraceReader reader;
  bool has_whole_report = false;
  while (const auto line = lines.next()) {
    if (!with_picture && line->starts_with(R"({"slices")")) continue;
    const json record = json::parse(*line);
    if (!record.is_object() || record.size() != 1) throw std::runtime_error("a line is no record");
    reader.take(record.begin().key(), record.begin().value());
    has_whole_report = has_whole_report || reader.last_kind == "picture";
  }
  if (reader.last_kind != "end" || lines.is_cut_short()) {
    if (!has_whole_report) reader.drop_unfinished_item();
    reader.report.gaps.push_back(
        {"trace-truncated",
         fmt::format("{} is cut short, so {} may be missing.", file.string(),
                     has_whole_report ? "part of the timeline" : "findings, timers and kernels"),
         "copy or save the trace again"});
  }
  return std::move(reader.report);
}

}  // namespace

bool is_trace(const std::filesystem::path& file) {
  std::error_code error;
  return is_regular_file(file, error) && access(file.c_str(), R_OK) == 0 &&
         Lines(file).starts_with(trace_signature);
}

Report load_trace(const std::filesystem::path& file, bool with_picture) {
  Lines lines(file);
  if (!lines.starts_with(trace_signature) && !lines.is_damaged()) {
    throw std::runtime_error(file.string() + (lines.is_cut_short()
                                                  ? " is cut short before its header ends"
                                                  : " is not a gputrace trace"));
  }
  int version = 0;
  std::string release;
  try {
    const json header = json::parse(lines.next().value_or(""));
    version = within(header.at("version"), 1, std::numeric_limits<int>::max());
    release = header.at("release");
    if (version <= trace_version) return read_records(lines, file, with_picture);
  } catch (const json::exception&) {
    throw std::runtime_error(file.string() + " is corrupt: a record is malformed");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} is corrupt: {}", file.string(), error.what()));
  }
  throw std::runtime_error(fmt::format(
      "{} has format {}, from gputrace {}, and this release reads up to {}: use a newer gputrace",
      file.string(), version, release, trace_version));
}

}  // namespace gputrace
