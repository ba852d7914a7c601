// What the words beside a number say that it is.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gputrace {

enum class Statistic : std::uint8_t {
  mean,
  sum,
  /// A minimum, a median, a percentile or a maximum.
  quantile,
  /// The statistic of the times that corresponds to the arithmetic mean of their rates.
  harmonic_mean,
};

struct Label {
  /// A setting, a limit, an estimate or a property of the hardware.
  bool is_setting = false;
  /// A standard deviation or the like.
  bool is_spread = false;
  /// Work that the CPU does: a reference, or reading the input.
  bool is_cpu_work = false;
  /// It names the CPU outright. "Read" and "load" may also be about a GPU's memory.
  bool names_cpu = false;
  bool is_gpu_work = false;
  /// The time that the host spends submitting the work.
  bool means_launch_time = false;
  /// The same, or just "host" or "CPU".
  bool may_mean_launch_time = false;
  bool means_cpu_clock = false;
  bool means_wait = false;
  bool means_set_up = false;
  bool means_allocation = false;
  /// "empty graph", "no-op".
  bool means_nothing_runs = false;
  bool is_total = false;
  /// It says outright that the whole program, or all of a job, is meant.
  bool is_end_to_end = false;
  bool names_kernel = false;
  /// A time for each of something: "avg", "per step", "ms/image".
  bool is_per_item = false;
  /// The items are things that a trace does not show, such as images, and not launches or rounds.
  bool names_items = false;
  /// It numbers the rounds of a loop: "step 3".
  bool numbers_rounds = false;
  /// It says that times are added up, whether or not they overlap: "sum of", "serialized".
  bool means_sum_of_parts = false;
  /// It names a cache, so the rate may exceed the memory's, or sparsity, so the count may include
  /// skipped zeros.
  bool names_cache = false;
  bool names_sparsity = false;
  /// It names a math mode, or a profiler.
  bool names_precision = false;
  bool names_profiler = false;
  /// "MFU", "of peak".
  bool is_share_of_peak = false;
  std::optional<Statistic> statistic;
  /// For a quantile, from zero for the least number to one for the greatest.
  double fraction = 0;
};

/// Takes the text as it was printed, with '#' for each other number in it.
Label label_of(std::string_view text);

/// Whether the text names only a statistic, as "max" does, and not what was measured.
bool lacks_subject(std::string_view text);

}  // namespace gputrace
