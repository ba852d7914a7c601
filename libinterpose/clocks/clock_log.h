// Writes one thread's clock reads, within a budget that only GPU calls renew. Past the budget, each
// call site keeps its first and its latest read between two GPU calls, which are the ones that can
// stop or start a GPU timer.
#pragma once

#include "libinterpose/stack/key_table.h"
#include "trace/writer.h"

namespace gputrace::interpose {

class ClockLog {
 public:
  void write(trace::ClockRead read, std::uint64_t epoch, trace::Writer& writer);
  /// The program has turned `seconds` into a date. If they came from the last read, that is a
  /// timestamp.
  void note_date(std::int64_t seconds, const trace::Writer& writer);

 private:
  struct Stored {
    trace::ClockRead* record = nullptr;
    std::uint32_t generation = 0;

    [[nodiscard]] bool is_reachable(const trace::Writer& writer) const {
      return record != nullptr && generation == writer.generation();
    }
  };
  struct Site {
    std::uint64_t epoch;
    Stored latest;
  };
  static constexpr int full_budget = 8192;
  static constexpr int renewal = 4;

  int budget_ = full_budget;
  std::uint64_t epoch_ = 0;
  KeyTable<Site> sites_;
  Stored last_;
};

}  // namespace gputrace::interpose
