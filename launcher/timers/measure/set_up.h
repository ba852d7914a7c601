// Set-up that happens on the host, between driver calls, and shows only in those calls' stacks.
#pragma once

#include <unordered_map>
#include <vector>

#include "launcher/timeline/timeline.h"
#include "launcher/timers/measure/sweep.h"

namespace gputrace {

struct SetUp {
  /// From the first to the last overhead under a function such as cublasCreate.
  std::vector<Interval> libraries;
  /// From a thread's previous call to the module load of a compiler such as Triton.
  std::vector<Interval> presumed_jit;
};

/// Whether the overhead loads code that was compiled, or is being tried out, while the program
/// runs.
class NewCodeTest {
 public:
  bool operator()(const Overhead& overhead);

 private:
  /// How long a load from each stack must take to count.
  std::unordered_map<const Stack*, Nanos> shortest_;
};

/// Takes one thread's overheads that have stacks, in the order of time, and its launch calls.
SetUp find_set_up(std::span<const Overhead* const> overheads, const Sweep::Source& launches);

}  // namespace gputrace
