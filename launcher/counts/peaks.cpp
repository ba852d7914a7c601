#include "launcher/counts/peaks.h"

#include <algorithm>
#include <array>
#include <map>

#include "launcher/counts/kernels.h"
#include "launcher/counts/limits.h"
#include "launcher/symbols/kernel_names.h"

namespace gputrace {
namespace {

using trace::Precision;

/// A multiprocessor's operations in a cycle, on dense matrices and in the fastest units for each
/// type. Zero is a type that it lacks.
///
/// The plain units' figures are from the table of arithmetic instructions in NVIDIA's CUDA
/// programming guide. The tensor cores' are the peaks in its architecture whitepapers and data
/// sheets, over the multiprocessors and the boost clock: V100, Quadro RTX 6000, A100, A40, L40S,
/// H100 SXM, B200, B300 and RTX PRO 6000. Smaller cards of an architecture may have slower ones.
struct Architecture {
  int major;
  int minor;
  double fp64;
  double fp32;
  double tf32;
  double of_16_bits;
  double of_8_bits;
  double fp4;
};

constexpr auto architectures = std::to_array<Architecture>({
    {7, 0, 64, 128, 0, 1024, 512, 0},
    {7, 5, 4, 128, 0, 1024, 2048, 0},
    {8, 0, 128, 128, 1024, 2048, 4096, 0},
    {8, 6, 4, 256, 512, 1024, 2048, 0},
    {8, 9, 4, 256, 512, 1024, 2048, 0},
    {9, 0, 256, 256, 2048, 4096, 8192, 0},
    {10, 0, 128, 256, 4096, 8192, 16384, 32768},
    {10, 3, 4, 256, 4096, 8192, 16384, 49152},
    {12, 0, 4, 256, 512, 1024, 2048, 4096},
});
constexpr int first_with_sparsity = 8;
constexpr double shared_bytes_per_cycle = 128;

double cycles_of(const Device& device) { return 1e3 * device.clock_khz * device.multiprocessors; }

/// The device's peak for the type. For an unknown type, that of its fastest type.
double flops_of(const Device& device, Precision type) {
  const auto* const known = std::ranges::find_if(architectures, [&](const Architecture& one) {
    return one.major == device.major && one.minor == device.minor;
  });
  if (known == architectures.end()) return 0;
  const double fastest = std::max({known->of_16_bits, known->of_8_bits, known->fp4});
  return cycles_of(device) * std::array{fastest,           fastest,          known->fp64,
                                        known->fp32,       known->tf32,      known->of_16_bits,
                                        known->of_16_bits, known->of_8_bits, known->of_8_bits,
                                        known->fp4}
                                 .at(static_cast<std::size_t>(type));
}

}  // namespace

Peaks::Peaks(std::span<const Timeline* const> timelines) {
  for (const Timeline* timeline : timelines) {
    if (timeline->work.empty()) continue;
    job_size_ = std::max(job_size_, timeline->job_size);
    if (timeline->devices.empty()) devices_.emplace_back();
    for (const auto& [ordinal, device] : timeline->devices) devices_.push_back(device);
  }
}

double Peaks::sum_of(double (*of_one)(const Device&, Precision), Precision precision) const {
  double sum = 0;
  for (const Device& device : devices_) {
    if (!(of_one(device, precision) > 0)) return 0;
    sum += of_one(device, precision);
  }
  return sum * job_size_;
}

double Peaks::memory() const {
  return sum_of([](const Device& device, Precision /*any*/) { return device.memory_bandwidth(); });
}

double Peaks::any_flops() const {
  return sum_of([](const Device& device, Precision any) {
    return flops_of(device, any) * (device.major >= first_with_sparsity ? 2 : 1);
  });
}

double Peaks::any_bytes() const {
  return sum_of([](const Device& device, Precision any) {
    return flops_of(device, any) > 0 ? cycles_of(device) * shared_bytes_per_cycle : 0;
  });
}

// The limit takes each kernel at the peak of its type, or of the fastest if that is not sure.
std::optional<Peak> Peaks::for_flops(std::span<const MeasuredRun> runs, double rate,
                                     const Label& label, Precision counted) const {
  const double fastest = sum_of(flops_of);
  const std::map<std::string, KernelUse> kernels = kernels_in(runs);
  double nanoseconds = 0;
  double most = 0;
  bool is_sparse = label.names_sparsity;
  for (const auto& [name, use] : kernels) {
    const double own = sum_of(flops_of, sure_type_of(name, use));
    nanoseconds += use.nanoseconds;
    most += use.nanoseconds * (own > 0 ? own : fastest);
    is_sparse = is_sparse || label_of(name).names_sparsity;
  }
  if (!(most > 0)) return std::nullopt;
  const double limit = most / nanoseconds * (is_sparse ? 2 : 1);

  const auto& [name, use] = *std::ranges::max_element(kernels, {}, [](const auto& kernel) {
    return std::pair(kernel.second.inputs != Precision::none, kernel.second.nanoseconds);
  });
  Precision type = counted > Precision::other ? counted : sure_type_of(name, use);
  if (type <= Precision::other) {
    // A kernel may convert its inputs, so use the slowest type whose peak is not below the rate.
    type = use.inputs > Precision::other ? use.inputs : type_named(element_type_in(name));
    if (type == Precision::none) type = Precision::fp32;
    while (sum_of(flops_of, type) < std::min(rate, fastest))
      type = type < Precision::fp4 ? static_cast<Precision>(static_cast<int>(type) + 1)
                                   : Precision::fp16;
  }
  const double peak = sum_of(flops_of, type);
  if (peak == 0) return std::nullopt;
  return Peak{name_of(type), peak, limit, limit * limits::room_above_arithmetic};
}

std::optional<Peak> Peaks::for_bytes(std::span<const MeasuredRun> runs, double rate,
                                     const Label& label) const {
  const std::map<std::string, KernelUse> kernels = kernels_in(runs);
  const Timeline& timeline = *runs.front().timeline;
  double seconds = 0;
  double launches = 0;
  bool uses_the_memory = !kernels.empty();
  for (const MeasuredRun& run : runs) {
    const WorkRange range = run.range.value_or(WorkRange{});
    seconds += run.reported_ms.value_or(0) / 1e3;
    for (const Work& work : std::span(timeline.work).subspan(range.first, range.size())) {
      launches += work.activity_count;
      // A link to the host or to a peer has a peak of its own.
      for (const Activity& one : timeline.activities_of(work)) {
        uses_the_memory = uses_the_memory || one.kind == trace::ActivityKind::memset ||
                          timeline.activity_names.at(one.name).ends_with("device to device");
      }
    }
  }
  if (!uses_the_memory || memory() == 0) return std::nullopt;
  const double bytes_of_a_launch = rate * seconds / launches;
  const double cache = std::ranges::max(devices_, {}, &Device::l2_bytes).l2_bytes;
  const bool is_streaming =
      cache > 0 && bytes_of_a_launch >= limits::times_the_cache * cache &&
      bytes_of_a_launch <=
          limits::times_an_allocation * static_cast<double>(timeline.largest_allocation) &&
      !label.names_cache && std::ranges::none_of(kernels, [](const auto& kernel) {
        return label_of(Location{.function = kernel.first}.short_function()).names_cache;
      });
  const double limit = is_streaming ? memory() : 0;
  return Peak{"memory", memory(), limit, limit * limits::room_above_memory};
}

}  // namespace gputrace
