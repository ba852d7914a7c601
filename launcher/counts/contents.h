// What some runs hold that can be counted without the hardware's help: the bytes of transfers, and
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
  /// Of kernels and graphs, and of those among them that are no matrix products.
  std::uint32_t launches = 0;
  std::uint32_t other_launches = 0;
  /// The size of some transfer is unknown.
  bool lacks_bytes = false;
  /// Other work ran beside it, which the program may have counted too.
  bool has_company = false;

  bool operator==(const Contents&) const = default;
  [[nodiscard]] bool is_only_transfers() const { return launches == 0 && !lacks_bytes; }
  [[nodiscard]] bool is_only_products() const { return flops > 0 && other_launches == 0; }
};

/// Of all the runs together. Nothing if some run's work is not known to be its own, or if they must
/// be `alike` and are not.
std::optional<Contents> contents_of(std::span<const MeasuredRun> runs, bool alike);

/// The matrix products in a range of work.
std::span<const ProductWork> products_in(const Timeline& timeline, WorkRange range);

/// Whether the host spent little of the runs in code of its own.
bool holds_only_gpu_work(std::span<const MeasuredRun> runs);

}  // namespace gputrace
