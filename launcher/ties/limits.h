// The main thresholds of this stage, each with its reason.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gputrace::limits {

// ---- When a fit is beyond chance. Each is the chance that an unrelated number would fit as well.

/// For a series that reads as timings. All those that do not, of which a log has thousands, share
/// one such chance. docs/accuracy.md gives the rate of wrong ties that results.
inline constexpr double chance_of_tie = 0.001;
/// The limit is this many times higher for a duration that fits one of the plainest formulas. Those
/// are so few that only a number of two or three digits, as in "12 ms", comes near it.
inline constexpr double laxer_for_plainest = 10;
/// For taking a count to be another time, and so the number to be a ratio. That only spares it.
inline constexpr double chance_of_ratio = 0.01;
/// A number with many digits is tried against ever more formulas until its limit is used up, and
/// decoys lie among a program's own times. So past the common formulas, the limit is this many
/// times lower.
inline constexpr double stricter_for_later_groups = 20;
/// The last family of the pool whose formulas are common.
inline constexpr int last_common_family = 2;
/// A full double has digits to spare, so its limit is this many times lower.
inline constexpr double stricter_for_doubles = 50;
/// Rates are seldom upside down, and such a tie is always an error, so its limit is this many times
/// lower.
inline constexpr double stricter_for_upside_down = 20;
/// A value with fewer digits is a constant of the program's, unless a clock's own steps explain it.
inline constexpr int digits_of_a_rounded_value = 5;
/// A duration in finer steps than this is a clock's, however few digits it has.
inline constexpr double finest_constant_ms = 5e-4;
/// Another fit is a rival if its window, or its chance, is at most this many times the best one's.
inline constexpr double rival_margin = 10;
/// For taking a timer to be used because one of its times was divided. A program divides tens of
/// thousands of floats.
inline constexpr double chance_of_use = 1e-7;
/// For a count that shares a factor with its time's ticks. Only a rate of a short time on a coarse
/// clock can fit in that way, so this is higher than the others.
inline constexpr double chance_by_ticks = 0.02;
/// A shorter time is itself the one with few ticks, and may share any factor.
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
/// The limit is this many times higher if it moved by just the factor of one timer, and by no more.
inline constexpr double laxer_for_one_factor = 25;
/// For naming the timers by the factor. Otherwise all that may have moved it are named.
inline constexpr double chance_of_factor = 0.1;
/// A fault that moves a number by a smaller factor leaves it right. These are the rules' own 10%
/// for an error and 20% for a warning, as natural logarithms.
inline constexpr double move_for_an_error = 0.1;
inline constexpr double move_for_a_warning = 0.22;
/// After a run took another path, its number counts only if real waits give it within this factor.
inline constexpr double agreement_with_waits = 1.5;

// ---- How exactly a program computes.

/// The relative error of a few operations on floats. A sum adds to it with each term.
inline constexpr double float_error = 3e-7;
/// The same for one operation on doubles.
inline constexpr double double_rounding = 5e-16;
/// A number without a label is taken to be known no better than this, so that its count must have
/// few digits. At full precision any exact fraction, such as a share of pixels, would find one.
inline constexpr double unlabelled_count_error = 1e-11;
/// A sum of a clock's ticks, in milliseconds, is known to within this share.
inline constexpr double tick_error = 1e-14;
/// Two doubles that differ by less than this share are the same number, computed in two ways.
inline constexpr double double_error = 1e-12;

// ---- How much is tried. A number that needs more stays unchecked.

/// Of a longer timer's runs, this many at each end can be found by themselves.
inline constexpr std::uint32_t single_runs = 5000;
/// A timer with more runs gets only its common formulas.
inline constexpr std::uint32_t runs_for_all_formulas = 20'000;
/// The same for one that falls into more blocks, as the sizes of a long sweep do.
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
/// The times that one sum may be chosen from. Each more doubles the choices.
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
/// A running mean with more rows has only some of them judged by all their runs, and those by this
/// many runs in all.
inline constexpr std::size_t exact_rows = 1000;
inline constexpr std::int64_t runs_of_running_means = 10'000'000;
/// Formulas that are compared one by one, for the whole output. It takes a few seconds, and past it
/// the report has a gap.
inline constexpr std::int64_t comparisons = 30'000'000;

}  // namespace gputrace::limits
