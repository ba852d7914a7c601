// Writes what the timers are to read into the file that a replayed run follows.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "launcher/experiments/timer_values.h"
#include "trace/script.h"

namespace gputrace {

class Script {
 public:
  /// `timers` are those whose lengths the clocks must keep. `changes` describes the changed ones.
  void add(const trace::Process& records, const TimerValues& values,
           std::span<const Candidate* const> timers, std::span<const ChangedTimer> changes);

  /// Throws if it cannot.
  void write(const std::filesystem::path& trace_folder) const;
  /// Records in `run` which changed values the program read, and whether it took another code path.
  void read_back(const std::filesystem::path& trace_folder, Rerun& run) const;

 private:
  std::vector<trace::ScriptedThread> threads_;
  std::vector<trace::ScriptedRead> reads_;
  std::set<std::uint64_t> real_places_;
  /// Each with the position of its first stop among the reads.
  std::vector<std::pair<ChangedTimer, std::size_t>> changes_;
};

}  // namespace gputrace
