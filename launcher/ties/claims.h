// Says which printed numbers are claims: those that are tied to a timer of GPU work, and those that
// read as timings and are tied to nothing.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "launcher/ties/prove.h"
#include "launcher/ties/replay.h"

namespace gputrace {

/// A printed number that depends on a timer of GPU work, or reads as if it did.
struct Claim : Place {
  /// Null if no timer of GPU work explains it.
  const Tie* tie = nullptr;
  /// Its label speaks of the GPU, and it is the time of an interval that holds no GPU work.
  bool times_only_the_host = false;
  /// Null unless `verify` has replayed the clocks.
  const Replayed* replayed = nullptr;
  /// Why the replays could not tie it to a timer, or empty.
  std::string_view doubt;

  /// Its value. If the text is ambiguous, as "1,234" is, the reading that fits the tie best.
  [[nodiscard]] Number reading() const;
  [[nodiscard]] bool is_tied_by_replay() const {
    return tie != nullptr && tie->basis == Basis::replay;
  }
  [[nodiscard]] bool is_ratio() const {
    return series->ratio != Meaning::Ratio::none || (tie != nullptr && tie->ratio);
  }
  /// Whether it falls as its time grows.
  [[nodiscard]] bool is_rate() const {
    return tie != nullptr ? tie->is_rate : series->kind == Meaning::Kind::rate;
  }
};

struct Claims : Proofs {
  std::deque<Series> series;
  /// In the order of the output.
  std::vector<Claim> all;
  /// The candidates that time GPU work: all event pairs, the host timers that were printed, and
  /// those that look like a timer and share no clock site with another.
  std::vector<const Candidate*> timers;

  /// Only for `verify`: `all` and `timers` from the traced run alone, and what the replays add.
  std::vector<Claim> traced;
  std::vector<const Candidate*> traced_timers;
  Replays replays;
};

/// The claims that one run shows. The result holds pointers into itself and into the arguments.
std::unique_ptr<Claims> find_claims(const std::deque<Discovery>& processes,
                                    std::span<const OutputStream> output,
                                    std::span<const trace::SeenValue> values);

/// The same for all the runs of the evidence.
std::unique_ptr<Claims> find_claims(const std::deque<Discovery>& processes,
                                    const Evidence& evidence);

}  // namespace gputrace
