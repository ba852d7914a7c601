// What the interposer is to do in the runs with waits and with a cold cache.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "launcher/verdicts/report.h"
#include "trace/plan.h"

namespace gputrace {

class Plan {
 public:
  /// Takes the report on the traced run, and how long that run took.
  Plan(const Report& report, Nanos run_length);

  /// Whether a run of this kind would differ from a run alone.
  [[nodiscard]] bool has_work_for(Rerun::Kind kind) const;
  void write(Rerun::Kind kind, const std::filesystem::path& trace_folder) const;

  /// What happened at each place in such a run. Those that timed out are left out from then on.
  std::vector<trace::PlaceReport> read_back(Rerun::Kind kind,
                                            const std::filesystem::path& trace_folder);

 private:
  [[nodiscard]] std::vector<trace::PlannedPlace> places_for(Rerun::Kind kind) const;

  std::map<std::uint64_t, trace::PlannedPlace> places_;
};

}  // namespace gputrace
