// What `verify` adds to the evidence: the program's other runs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/plan.h"

namespace gputrace {

struct OutputStream {
  /// "stdout", "stderr" or a result file's path.
  std::string name;
  /// What an OutputFilter kept.
  std::string text;

  [[nodiscard]] bool is_a_file() const { return name != "stdout" && name != "stderr"; }
};

struct Rerun {
  /// Saved traces hold these values. The traced run is listed only for the way it ended.
  enum class Kind : std::uint8_t { traced, alone, with_waits, cold_cache };

  Kind kind{};
  int status = 0;
  /// The signal that ended it, or zero.
  int signal = 0;
  std::vector<OutputStream> output;
  /// What happened at each place in its plan.
  std::vector<trace::PlaceReport> places;

  [[nodiscard]] bool has_failed() const { return status != 0 || signal != 0; }
  /// The time that such a wait wasted is in the run's numbers.
  [[nodiscard]] bool has_timed_out() const {
    return std::ranges::count(places, trace::PlaceOutcome::timed_out,
                              &trace::PlaceReport::outcome) > 0;
  }
  /// "the run with waits".
  [[nodiscard]] const char* name() const {
    constexpr std::array names{"the traced run", "the run alone", "the run with waits",
                               "the run with a cold cache"};
    return names.at(static_cast<std::size_t>(kind));
  }
};

}  // namespace gputrace
