// The main thresholds of this stage, each with its reason.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gputrace::limits {

// ---- When a fit is beyond chance. Each is the chance that an unrelated number would fit as well.

/// The limit for a series that reads as timings. All other series, of which a log has thousands,
/// share one such limit. docs/accuracy.md gives the resulting rate of wrong ties.
inline constexpr double chance_of_tie = 0.001;
/// The limit is this many times higher for a duration that fits one of the plainest formulas. Those
/// are so few that only a number of two or three digits, as in "12 ms", comes near it.
inline constexpr double laxer_for_plainest = 10;
/// The limit for deciding that a rate's count is another time, and so that the number is a ratio.
/// That only keeps the number from being judged as a rate.
inline constexpr double chance_of_ratio = 0.01;
/// A number with many digits is tried against more and more formulas until its limit is reached,
/// and unrelated numbers often lie near a program's times. So beyond the common formulas, the limit
/// is this many times lower.
inline constexpr double stricter_for_later_groups = 20;
/// The last family of the pool whose formulas are common.
inline constexpr int last_common_family = 2;
/// A full double has more digits than a proof needs, so its limit is this many times lower.
inline constexpr double stricter_for_doubles = 50;
/// Rates are seldom upside down, and such a tie is always an error, so its limit is this many times
/// lower.
inline constexpr double stricter_for_upside_down = 20;
/// A value with fewer digits is a constant of the program's, unless a clock's own steps explain it.
inline constexpr int digits_of_a_rounded_value = 5;
/// A duration with a finer resolution than this comes from a clock, however few digits it has.
inline constexpr double finest_constant_ms = 5e-4;
/// Another fit is a rival if its window, or its chance, is at most this many times the best one's.
inline constexpr double rival_margin = 10;
/// For taking a timer to be used because one of its times was divided. A program divides tens of
/// thousands of floats.
inline constexpr double chance_of_use = 1e-7;
/// For a count that shares a factor with its time's ticks. Only a rate of a short time on a coarse
/// clock can fit in that way, so this is higher than the others.
inline constexpr double chance_by_ticks = 0.02;
/// A shorter time has few ticks itself, so its count may share any factor with them.
inline constexpr double few_ticks_ms = 0.1;
/// Unrelated numbers are taken to be spread evenly over six decades, as durations from a
/// microsecond to a second are. This is the natural logarithm of that range.
inline constexpr double spread = 13.8;
/// The same for ratios, which mostly lie between a tenth and ten.
inline constexpr double spread_of_ratios = 4.6;

// ---- When a replay has moved a number. Each is the chance that noise would behave so.

/// For a number that reads as a timing, and for any other, of which a log has thousands.
inline constexpr double chance_of_moved_timing = 0.02;
inline constexpr double chance_of_moved_number = 0.002;
/// The limit is this many times higher if the number moved by exactly one timer's stretch factor.
inline constexpr double laxer_for_one_factor = 25;
/// The limit for identifying the timers by the factor of the move. Above it, all timers that may
/// have moved the number are named.
inline constexpr double chance_of_factor = 0.1;
/// A number is still correct if a fault moves it by less. These are the rules' own thresholds, 10%
/// for an error and 20% for a warning, as natural logarithms.
inline constexpr double move_for_an_error = 0.1;
inline constexpr double move_for_a_warning = 0.22;
/// If a replay took another code path, its number counts only if the run with real waits agrees
/// within this factor.
inline constexpr double agreement_with_waits = 1.5;

// ---- How exactly a program computes.

/// The relative error of a few operations on floats. A sum adds to it with each term.
inline constexpr double float_error = 3e-7;
/// The same for one operation on doubles.
inline constexpr double double_rounding = 5e-16;
/// The least relative error assumed for an unlabelled number, so that its count must have few
/// digits. At full precision any exact fraction, such as a share of pixels, would match some count.
inline constexpr double unlabelled_count_error = 1e-11;
/// A sum of a clock's ticks, in milliseconds, is known to within this share.
inline constexpr double tick_error = 1e-14;
/// Two doubles that differ by less than this share are the same number, computed in two ways.
inline constexpr double double_error = 1e-12;

// ---- How much is tried. A number that needs more stays unchecked.

/// In a timer with many runs, only this many at each end are tried as single runs.
inline constexpr std::uint32_t single_runs = 5000;
/// A timer with more runs gets only its common formulas.
inline constexpr std::uint32_t runs_for_all_formulas = 20'000;
/// A timer whose runs split into more blocks, as in a long sweep, also gets only common formulas.
inline constexpr std::size_t blocks_for_all_formulas = 16;
inline constexpr std::size_t natural_blocks = 4096;
inline constexpr std::uint32_t equal_blocks = 128;
/// Any number of warm-ups up to this may be dropped from a mean or a sum, and only round ones
/// above.
inline constexpr std::uint32_t unusual_warm_ups = 32;
/// The columns of a table that take their runs from one timer.
inline constexpr std::uint32_t columns_of_one_timer = 8;
/// Different percentiles that the output names.
inline constexpr std::size_t percentiles = 6;
/// The most times whose subsets are tried as sums. Each extra time doubles the subsets.
inline constexpr std::size_t summands = 8;
/// A look-up compares a number with this many times on each side of it.
inline constexpr std::ptrdiff_t nearest_times = 64;
/// A ratio is first tried against this many printed numbers before it, and two after it.
inline constexpr std::size_t nearest_sides = 4;
/// Other runs that fit a number as well, and that are judged too.
inline constexpr std::size_t rivals = 4;
/// The times that one rate is tried against, and those that are also tried with printed sizes.
inline constexpr std::size_t times_for_a_count = 4000;
inline constexpr std::size_t times_for_printed_sizes = 200;
/// If no count fits this many rows of a series, its other rows are not tried.
inline constexpr std::uint32_t rows_to_probe = 8;
/// In a running mean with more rows than `exact_rows`, only some rows are judged from all their
/// runs. Together those rows may use `runs_of_running_means` runs.
inline constexpr std::size_t exact_rows = 1000;
inline constexpr std::int64_t runs_of_running_means = 10'000'000;
/// The most formulas that are compared one by one, for the whole output. That takes a few seconds.
/// If more are needed, the report says that the search is incomplete.
inline constexpr std::int64_t comparisons = 30'000'000;

}  // namespace gputrace::limits
