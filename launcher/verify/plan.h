// What the interposer is to do in the runs with waits and with a cold cache.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "launcher/verdicts/report.h"
#include "trace/plan.h"

namespace gputrace {

class Plan {
 public:
  /// Takes the report on the traced run, and how long that run took.
  Plan(const Report& report, Nanos run_length);

  /// Takes a report on more runs. Returns whether its findings need waits that were not planned.
  bool add_waits_of(const Report& report);

  /// Whether a run of this kind would differ from a run alone.
  [[nodiscard]] bool has_work_for(Rerun::Kind kind) const;
  void write(Rerun::Kind kind, const std::filesystem::path& trace_folder) const;

  /// What happened at each place in such a run. Those that timed out are left out from then on.
  std::vector<trace::PlaceReport> read_back(Rerun::Kind kind,
                                            const std::filesystem::path& trace_folder);

 private:
  void add_waits_of(const Finding& finding);
  void add(std::uint64_t fingerprint, std::uint64_t action, Nanos longest);
  [[nodiscard]] std::vector<trace::PlannedPlace> places_for(Rerun::Kind kind) const;

  Nanos run_length_;
  std::map<std::uint64_t, trace::PlannedPlace> places_;
  /// The places that have ever had a wait.
  std::set<std::uint64_t> waits_;
};

}  // namespace gputrace
