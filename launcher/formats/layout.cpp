#include "launcher/formats/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace gputrace {
namespace {

constexpr std::size_t most_rows_per_lane = 64;

using Lane = std::tuple<std::uint32_t, Row::Kind, std::uint32_t>;

Row::Kind row_for(SliceKind kind) {
  if (kind == SliceKind::timer) return Row::Kind::timers;
  if (kind == SliceKind::range) return Row::Kind::ranges;
  return kind == SliceKind::kernel || kind == SliceKind::copy ? Row::Kind::queue : Row::Kind::host;
}

std::map<Lane, std::vector<Slice>> lanes_of(const Report& report) {
  std::map<Lane, std::vector<Slice>> lanes;
  const auto add = [&](const Slice& slice) {
    lanes[{slice.process, row_for(slice.kind), slice.lane}].push_back(slice);
  };
  for (const Slice& slice : report.picture.slices) add(slice);
  for (std::uint32_t i = 0; i < report.timers.size(); ++i) {
    for (const Measurement& run : report.timers[i].runs)
      add({run.start, run.stop, run.process, run.thread, i, 0, SliceKind::timer});
  }
  return lanes;
}

void deal(std::vector<Slice>& slices, const Row& empty, Layout& layout) {
  const auto outer_first = [](const Slice& slice) { return std::pair(slice.begin, -slice.end); };
  if (!std::ranges::is_sorted(slices, {}, outer_first))
    std::ranges::stable_sort(slices, {}, outer_first);
  std::vector<Row> rows;
  for (Slice slice : slices) {
    slice.begin += layout.shifts[slice.process];
    slice.end += layout.shifts[slice.process];
    const auto free = std::ranges::find_if(
        rows, [&](const Row& row) { return row.slices.back().end <= slice.begin; });
    if (free != rows.end() || rows.size() < most_rows_per_lane) {
      (free != rows.end() ? *free : rows.emplace_back(empty)).slices.push_back(slice);
    } else {
      ++layout.left_out;
    }
  }
  std::ranges::move(rows, std::back_inserter(layout.rows));
}

}  // namespace

Layout lay_out(const Report& report) {
  auto lanes = lanes_of(report);
  Nanos origin = never;
  for (const auto& [lane, slices] : lanes) {
    origin = std::min(origin, std::ranges::min(slices, {}, &Slice::begin).begin +
                                  report.processes[std::get<0>(lane)].clock_offset);
  }
  Layout layout;
  for (const JobProcess& process : report.processes)
    layout.shifts.push_back(lanes.empty() ? 0 : process.clock_offset - origin);

  std::map<std::uint32_t, int> queues;
  for (auto& [lane, slices] : lanes) {
    const auto [process, kind, id] = lane;
    constexpr std::array titles{"timers", "NVTX", "host"};
    std::string title = kind == Row::Kind::queue ? fmt::format("GPU stream {}", ++queues[process])
                                                 : titles.at(static_cast<std::size_t>(kind));
    if (kind != Row::Kind::queue && std::cmp_not_equal(id, report.processes[process].pid))
      title += fmt::format(", thread {}", id);
    deal(slices, {kind, process, title, {}}, layout);
    slices = {};
  }
  return layout;
}

std::string title_of(const JobProcess& process) {
  return process.rank ? fmt::format("rank {} on {}", *process.rank, process.host)
                      : fmt::format("process {}", process.pid);
}

}  // namespace gputrace
