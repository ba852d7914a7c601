#include "launcher/counts/kernels.h"

#include <algorithm>
#include <array>
#include <utility>

#include "launcher/counts/contents.h"
#include "launcher/counts/limits.h"
#include "launcher/support/words.h"
#include "launcher/symbols/kernel_names.h"

namespace gputrace {
namespace {

using trace::Precision;

/// In the order of the enumeration, which from fp64 on goes from slowest to fastest.
constexpr std::array<std::string_view, 10> type_names{"",     "",     "fp64", "fp32", "tf32",
                                                      "bf16", "fp16", "fp8",  "int8", "fp4"};

/// A memset of at least L2's size, or a fill kernel that runs long enough to write that much.
bool is_a_flush(const Activity& activity, const Timeline& timeline) {
  const Device& device = timeline.devices.begin()->second;
  if (activity.kind != trace::ActivityKind::kernel)
    return activity.kind == trace::ActivityKind::memset &&
           std::cmp_greater_equal(activity.size, device.l2_bytes);
  return mentions(words_of(timeline.activity_names.at(activity.name)),
                  {"fill", "flush", "clear"}) &&
         to_ms(activity.end - activity.start) / 1e3 * device.memory_bandwidth() >= device.l2_bytes;
}

}  // namespace

Precision type_named(std::string_view name) {
  if (name == "double") return Precision::fp64;
  if (name == "half") return Precision::fp16;
  const auto* const found = std::ranges::find(type_names, name);
  return found != type_names.end() ? static_cast<Precision>(found - type_names.begin())
                                   : Precision::none;
}

std::string_view name_of(Precision type) { return type_names.at(static_cast<std::size_t>(type)); }

std::map<std::string, KernelUse> kernels_in(std::span<const MeasuredRun> runs) {
  std::map<trace::Id, KernelUse> by_id;
  const Timeline& timeline = *runs.front().timeline;
  for (const MeasuredRun& run : runs) {
    const WorkRange range = run.range.value_or(WorkRange{});
    std::span<const ProductWork> products = products_in(timeline, range);
    for (WorkIndex i = range.first; i < range.last; ++i) {
      const bool is_a_product = !products.empty() && products.front().work == i;
      for (const Activity& kernel : timeline.activities_of(timeline.work[i])) {
        if (kernel.kind != trace::ActivityKind::kernel) continue;
        KernelUse& use = by_id[kernel.name];
        use.nanoseconds += static_cast<double>(kernel.end - kernel.start);
        ++use.launches;
        use.size = kernel.size;
        if (is_a_product) use.inputs = products.front().precision;
      }
      if (is_a_product) products = products.subspan(1);
    }
  }
  std::map<std::string, KernelUse> by_name;
  for (const auto& [id, use] : by_id) by_name[timeline.activity_names.at(id)] = use;
  return by_name;
}

Precision sure_type_of(const std::string& name, const KernelUse& use) {
  return use.inputs > Precision::tf32
             ? use.inputs
             : type_named(matrix_product_in(name).value_or(MatrixProduct{}).precision);
}

bool flushes_cache(std::span<const MeasuredRun* const> runs) {
  // One large memset before the first run may only set an array up.
  const Timeline& timeline = *runs.front()->timeline;
  if (runs.size() < 2 || timeline.devices.empty() || timeline.devices.begin()->second.l2_bytes == 0)
    return false;
  WorkIndex last_end = 0;
  for (const MeasuredRun* run : runs.first(std::min<std::size_t>(runs.size(), 3))) {
    const WorkRange range = run->range.value_or(WorkRange{});
    const WorkIndex first =
        std::max(last_end, range.first - std::min(range.first, limits::work_after_a_flush));
    bool is_flushed = false;
    for (WorkIndex i = first; i < range.first && run->timeline == &timeline; ++i) {
      for (const Activity& activity : timeline.activities_of(timeline.work[i]))
        is_flushed = is_flushed || is_a_flush(activity, timeline);
    }
    if (!is_flushed) return false;
    last_end = range.last;
  }
  return true;
}

}  // namespace gputrace
