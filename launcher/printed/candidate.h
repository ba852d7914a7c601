// Something that the program may have printed: the intervals measured from one place to another.
#pragma once

#include <optional>
#include <vector>

#include "launcher/printed/numbers.h"
#include "launcher/timers/work_sums.h"

namespace gputrace {

struct Sample {
  double milliseconds = 0;
  WorkRange work;
};

/// Some of a candidate's samples, boiled down to the number that a program would print.
struct Summary {
  double milliseconds = 0;
  /// How unlikely a program is to print this rather than the candidate's other summaries.
  double rarity = 1;
  /// How far it moves if every sample moves by one.
  double leverage = 1;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  /// The sample that a minimum, a maximum or a median is.
  std::optional<std::uint32_t> chosen;
};

struct Match {
  const Series* series = nullptr;
  const PrintedNumber* number = nullptr;
  const std::string* line = nullptr;
  Summary summary;
  /// The unit in which the number equals the summary, if that is not the unit printed beside it.
  const Unit* true_unit = nullptr;
};

struct Candidate {
  /// How much suggests that it is a timer, before the output is looked at.
  enum class Standing : std::uint8_t {
    /// An event pair, or clock reads with the shape of a GPU timer.
    timer,
    /// Any two places at which the user's code reads a clock.
    plausible,
    /// One such place and itself, or a library's reads around GPU work.
    possible,
    remote,
  };
  Standing standing = Standing::timer;
  enum class Source : std::uint8_t { cuda_events, device_clock, host_clock, calendar_clock };
  Source source = Source::cuda_events;
  std::vector<Sample> samples;
  /// Null if the samples have no work.
  const WorkSums* sums = nullptr;
  std::vector<Match> matches;
};

/// The sum, mean, median and so on of samples `first` to `last`, with and without the first few,
/// and each divided by the launches or iterations in a sample. Any two blocks of one size give
/// corresponding lists; a summary that does not apply is NaN.
std::vector<Summary> summaries_of(const Candidate& candidate, std::uint32_t first,
                                  std::uint32_t last);

}  // namespace gputrace
