// The parts that a run's time is made of.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>

namespace gputrace {

/// Where several of these overlap in time, the first one listed gets that time.
enum class Part : std::uint8_t {
  migration,
  kernels,
  copies,
  other_gpu_work,
  gputrace,
  jit,
  module_loading,
  context,
  library_set_up,
  graph_capture,
  allocation,
  launch_calls,
  copy_calls,
  waits,
  host,
};

constexpr std::size_t index_of(Part part) { return static_cast<std::size_t>(part); }

struct PartName {
  Part part;
  /// In JSON, where `_ms` follows it.
  std::string_view key;
  std::string_view words;
};

inline constexpr auto all_parts = std::to_array<PartName>({
    {Part::migration, "migration", "managed-memory migration"},
    {Part::kernels, "kernels", "kernels"},
    {Part::copies, "copies", "copies and memsets"},
    {Part::other_gpu_work, "other_gpu_work", "other GPU work"},
    {Part::gputrace, "gputrace", "gputrace's own cost"},
    {Part::jit, "jit", "JIT compilation"},
    {Part::module_loading, "module_loading", "module loading"},
    {Part::context, "context", "context creation"},
    {Part::library_set_up, "library_set_up", "a library's set-up"},
    {Part::graph_capture, "graph_capture", "graph capture"},
    {Part::allocation, "allocation", "allocation"},
    {Part::launch_calls, "launch_calls", "launch calls"},
    {Part::copy_calls, "copy_calls", "copy calls"},
    {Part::waits, "waits", "waits"},
    {Part::host, "host", "other host time"},
});

inline constexpr std::array set_up_parts{Part::migration,      Part::jit,
                                         Part::module_loading, Part::context,
                                         Part::library_set_up, Part::graph_capture};
inline constexpr std::array gpu_parts{Part::kernels, Part::copies, Part::other_gpu_work};
/// The parts in which the GPU is idle and that, unlike set-up, recur in every run.
inline constexpr std::array idle_parts{Part::allocation, Part::launch_calls, Part::copy_calls,
                                       Part::waits, Part::host};

constexpr std::string_view words_for(Part part) { return all_parts[index_of(part)].words; }

/// In milliseconds.
struct Split {
  std::array<double, all_parts.size()> parts{};
  /// The share of `jit` that was not measured: host time just before a compiler's module load.
  double presumed_jit = 0;

  double& operator[](Part part) { return parts[index_of(part)]; }
  double operator[](Part part) const { return parts[index_of(part)]; }

  [[nodiscard]] double total() const { return std::reduce(parts.begin(), parts.end()); }
  [[nodiscard]] double sum_of(std::span<const Part> some) const {
    return std::transform_reduce(some.begin(), some.end(), 0.0, std::plus(),
                                 [this](Part part) { return (*this)[part]; });
  }
  [[nodiscard]] Part largest_of(std::span<const Part> some) const {
    return std::ranges::max(some, {}, [this](Part part) { return (*this)[part]; });
  }
};

}  // namespace gputrace
