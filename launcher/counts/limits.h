// The thresholds of this stage, each with its reason.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gputrace::limits {

// ---- When a count is right, and when it is wrong. In between, it is left unchecked.

/// Printed digits and floats leave a count this inexact. Counters also see some other traffic.
inline constexpr double error_of_a_count = 0.015;
inline constexpr double error_of_counters = 0.05;
/// A count is wrong if off by this factor. That allows for powers of 1024, and a few warm-ups.
inline constexpr double wrong_count = 1.2;
/// If the host's own code takes more of a timer, the count may be of the host's work.
inline constexpr double share_of_host_code = 0.25;
/// If each round takes several launches, the timer may hold this many extra launches besides.
inline constexpr double spare_launches = 2;

// ---- When a rate is above a peak.

/// Consumer cards run a fifth above the clock that they report, and their memory less so.
inline constexpr double room_above_arithmetic = 1.2;
inline constexpr double room_above_memory = 1.1;
/// The same margin for the absolute limits, which even sparsity or a cache cannot exceed.
inline constexpr double room_above_any_peak = 1.5;
/// A launch that moves this many times what L2 holds gains little from it.
inline constexpr double times_the_cache = 8;
/// A launch that moves this many times the largest allocation must be rereading its data.
inline constexpr double times_an_allocation = 8;

// ---- Inspected launches.

/// Reading the counters takes about half a second for each launch, and sampling under 1 ms.
inline constexpr std::size_t counted_launches = 128;
inline constexpr std::size_t sampled_launches = 1024;
/// A launch stands for others of its kind if it is this near their median length.
inline constexpr double spread_of_like_launches = 1.1;
/// With counters on, the launch must last as long as when traced, within this factor plus these
/// nanoseconds.
inline constexpr double change_under_counters = 1.5;
inline constexpr double slack_under_counters = 5000;
/// Shorter launches last about as long whatever work they do, so one does not represent the others.
inline constexpr std::int64_t telling_length = 10'000;

// ---- The two sides of a ratio.

/// A difference that moves a ratio by less explains nothing.
inline constexpr double unfair_move = 1.2;
/// Copies count as part of a side from this share of its time on.
inline constexpr double share_of_copies = 0.05;
/// A program may set its inputs between a flush and the timer, in this many submissions.
inline constexpr std::uint32_t work_after_a_flush = 8;

// ---- How much is tried.

/// The most pieces of work to visit, for all claims together. After that, counts are not checked.
inline constexpr std::int64_t visits = 200'000'000;

}  // namespace gputrace::limits
