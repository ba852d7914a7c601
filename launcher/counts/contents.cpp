#include "launcher/counts/contents.h"

#include <algorithm>
#include <limits>

#include "launcher/counts/limits.h"

namespace gputrace {
namespace {

Route route_of(const Activity& transfer, const Timeline& timeline) {
  if (transfer.kind == trace::ActivityKind::memset) return Route::fill;
  const std::string& name = timeline.activity_names.at(transfer.name);
  if (name.ends_with("host to device")) return Route::to_device;
  return name.ends_with("device to host") ? Route::to_host : Route::within_a_memory;
}

void add_transfer(const Work& work, const Timeline& timeline, Contents& contents) {
  contents.lacks_bytes |= work.activity_count == 0;
  for (const Activity& transfer : timeline.activities_of(work)) {
    contents.lacks_bytes |= transfer.is_estimated || transfer.size == 0 ||
                            transfer.size == std::numeric_limits<std::uint32_t>::max();
    contents.bytes.at(static_cast<std::size_t>(route_of(transfer, timeline))) += transfer.size;
  }
}

/// Whether the work just outside the range is in another queue, and ran at the same time.
bool has_concurrent_work(const MeasuredRun& run, WorkRange range) {
  const Timeline& timeline = *run.timeline;
  const Nanos first_start =
      run.truth.last_end - static_cast<Nanos>(run.truth.span_ms.value_or(0) * 1e6);
  const auto runs_beside = [&](WorkIndex outer, WorkIndex inner) {
    return outer < timeline.work.size() &&
           timeline.work[outer].point.queue != timeline.work[inner].point.queue &&
           std::ranges::any_of(
               timeline.activities_of(timeline.work[outer]),
               [&](const Activity& other) {
                 return other.end > first_start && other.start < run.truth.last_end;
               });
  };
  return runs_beside(range.first - 1, range.first) || runs_beside(range.last, range.last - 1);
}

std::optional<Contents> contents_of(const MeasuredRun& run) {
  const WorkRange range = run.range.value_or(WorkRange{});
  if (range.size() == 0 || range.size() != run.truth.work.all || run.lacks_calls)
    return std::nullopt;
  const Timeline& timeline = *run.timeline;
  Contents contents{.has_concurrent_work = has_concurrent_work(run, range)};
  for (const Work& work : std::span(timeline.work).subspan(range.first, range.size())) {
    contents.has_concurrent_work |= work.thread != run.thread && work.thread != run.stop_thread;
    if (work.computes) {
      ++contents.launches;
    } else {
      add_transfer(work, timeline, contents);
    }
  }
  const std::span<const ProductWork> products = products_in(timeline, range);
  for (const ProductWork& product : products) contents.flops += product.flops;
  contents.other_launches = contents.launches - static_cast<std::uint32_t>(products.size());
  return contents;
}

}  // namespace

std::optional<Contents> contents_of(std::span<const MeasuredRun> runs, bool alike) {
  Contents all;
  std::optional<Contents> first;
  for (const MeasuredRun& run : runs) {
    const std::optional<Contents> own = contents_of(run);
    if (!first) first = own;
    if (!own || (alike && own != first)) return std::nullopt;
    std::ranges::transform(all.bytes, own->bytes, all.bytes.begin(), std::plus());
    all.flops += own->flops;
    all.launches += own->launches;
    all.other_launches += own->other_launches;
    all.lacks_bytes |= own->lacks_bytes;
    all.has_concurrent_work |= own->has_concurrent_work;
  }
  return all;
}

std::span<const ProductWork> products_in(const Timeline& timeline, WorkRange range) {
  return {std::ranges::lower_bound(timeline.products, range.first, {}, &ProductWork::work),
          std::ranges::lower_bound(timeline.products, range.last, {}, &ProductWork::work)};
}

bool holds_only_gpu_work(std::span<const MeasuredRun> runs) {
  double host_ms = 0;
  double all_ms = 0;
  for (const MeasuredRun& run : runs) {
    if (!run.split) return false;
    host_ms += (*run.split)[Part::host];
    all_ms += run.split->total();
  }
  return host_ms <= limits::share_of_host_code * all_ms;
}

}  // namespace gputrace
