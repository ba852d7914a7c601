// Writes a saved trace.
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>
#include <system_error>
#include <utility>

#include "launcher/saved/format.h"
#include "launcher/saved/saved_trace.h"
#include "trace/build.h"

namespace gputrace {
namespace {

using nlohmann::json;

std::string dump(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

class TraceWriter {
 public:
  explicit TraceWriter(int descriptor) : file_(gzdopen(descriptor, "wb1"), gzclose) {}

  void line(const std::string& text) {
    if (gzfwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
        gzputc(file_.get(), '\n') < 0)
      fail();
  }

  void record(std::string_view kind, const json& value) {
    line(fmt::format(R"({{"{}":{}}})", kind, dump(value)));
  }

  /// A long list goes into records of a few thousand items, which `write` appends as JSON.
  template <class Item, class Write>
  void list(std::string_view kind, const std::vector<Item>& items, const Write& write) {
    constexpr std::size_t full = std::size_t{64} * 1024;
    std::string text;
    for (const Item& item : items) {
      text += text.empty() ? fmt::format(R"({{"{}":[)", kind) : ",";
      write(std::back_inserter(text), item);
      if (text.size() >= full || &item == &items.back()) line(std::exchange(text, {}) + "]}");
    }
  }

  void lengths(std::string_view kind, const std::vector<Nanos>& items) {
    list(kind, items, [](auto out, Nanos length) { fmt::format_to(out, "{}", length); });
  }

  void runs(const std::vector<Measurement>& items) {
    const auto time = [](std::optional<double> ms) {
      return ms && std::isfinite(*ms) ? fmt::to_string(*ms) : "null";
    };
    list("runs", items, [&](auto out, const Measurement& run) {
      fmt::format_to(out, "[{},{},{},{},{},{},{},{},{},{}]", run.process, run.thread, run.start,
                     run.stop - run.start, run.work_end, run.work.first, run.work.last,
                     time(run.times.reported_ms), time(run.times.gpu_busy_ms),
                     time(run.times.gpu_span_ms));
    });
  }

  void close() {
    if (gzclose(file_.release()) != Z_OK) fail();
  }

 private:
  [[noreturn]] static void fail() { throw std::system_error(errno, std::generic_category()); }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

}  // namespace

void save_trace(const Report& report, int descriptor) {
  TraceWriter out(descriptor);
  out.line(fmt::format(R"({}"version":{},"release":"{}"}})", trace_signature, trace_version,
                       trace::version));
  out.record("run", report);
  for (const Finding& finding : report.findings) {
    out.record("finding", finding);
    out.runs(finding.runs);
  }
  for (const TimerSummary& timer : report.timers) {
    out.record("timer", timer);
    out.runs(timer.runs);
  }
  for (const auto& [kind, summaries] :
       {std::pair("kernel", &report.kernels), {"copy", &report.copies}}) {
    for (const WorkSummary& work : *summaries) {
      out.record(kind, work.name);
      out.lengths("lengths", work.lengths);
    }
  }
  for (const RangeSummary& range : report.ranges) {
    out.record("range", range.name);
    out.lengths("lengths", range.lengths);
    out.lengths("busy", range.busy);
  }
  out.record("picture", nullptr);
  out.list("names", report.picture.names,
           [](auto to, const std::string& name) { fmt::format_to(to, "{}", dump(name)); });
  Nanos last = 0;
  out.list("slices", report.picture.slices, [&](auto to, const Slice& slice) {
    fmt::format_to(to, "{},{},{},{},{},{},{}", static_cast<int>(slice.kind), slice.process,
                   slice.lane, slice.name, slice.work,
                   slice.begin - std::exchange(last, slice.begin), slice.end - slice.begin);
  });
  out.record("end", nullptr);
  out.close();
}

}  // namespace gputrace
