// The kernels in some runs, and the types that they compute in.
#pragma once

#include <map>
#include <span>
#include <string>

#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

/// What the kernels of one name did.
struct KernelUse {
  double nanoseconds = 0;
  double launches = 0;
  /// Of the last launch: its blocks or work-items.
  std::uint32_t size = 0;
  /// The input type of the matrix products that these kernels belong to.
  trace::Precision inputs{};
};

std::map<std::string, KernelUse> kernels_in(std::span<const MeasuredRun> runs);

/// The type that the kernel is known to compute in. fp32 or fp64 inputs may be multiplied in a
/// narrower type, which only the kernel's name shows.
trace::Precision sure_type_of(const std::string& name, const KernelUse& use);

/// Takes one of the names below, or "double" or "half".
trace::Precision type_named(std::string_view name);
std::string_view name_of(trace::Precision type);

/// Whether the program overwrites as much as L2 holds just before each of the first few runs.
bool flushes_cache(std::span<const MeasuredRun* const> runs);

}  // namespace gputrace
