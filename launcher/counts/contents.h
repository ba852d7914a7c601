// The work in some runs that can be counted without hardware counters: the bytes of transfers, and
// the operations of matrix products.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

enum class Route : std::uint8_t { to_device, to_host, within_a_memory, fill };
inline constexpr std::size_t route_count = 4;

struct Contents {
  /// By Route.
  std::array<double, route_count> bytes{};
  double flops = 0;
  /// The launches of kernels and graphs, and those among them that are not matrix products.
  std::uint32_t launches = 0;
  std::uint32_t other_launches = 0;
  /// The size of some transfer is unknown.
  bool lacks_bytes = false;
  /// Other GPU work ran at the same time, which the program may have counted too.
  bool has_concurrent_work = false;

  bool operator==(const Contents&) const = default;
  [[nodiscard]] bool is_only_transfers() const { return launches == 0 && !lacks_bytes; }
  [[nodiscard]] bool is_only_products() const { return flops > 0 && other_launches == 0; }
};

/// The contents of all the runs together. Nothing if some run's work is not known to be its own, or
/// if `alike` is set and the runs' contents differ.
std::optional<Contents> contents_of(std::span<const MeasuredRun> runs, bool alike);

/// The matrix products in a range of work.
std::span<const ProductWork> products_in(const Timeline& timeline, WorkRange range);

/// Whether the host spent little of the runs in code of its own.
bool holds_only_gpu_work(std::span<const MeasuredRun> runs);

}  // namespace gputrace
