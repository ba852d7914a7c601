// The calls at which a run is to wait or to flush the cache, and what came of that.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "launcher/experiments/experiment.h"

namespace gputrace {

class PlacePlan {
 public:
  /// It starts with the waits that the report's findings lack.
  PlacePlan(const JudgedRun& run, const ExperimentOptions& options);

  /// `longest` is how long the work there took in the traced run, or zero if that is unknown.
  void add(std::uint64_t fingerprint, std::uint64_t action, Nanos longest);

  /// Nothing unless some place has the action. Places whose wait timed out earlier are left out.
  [[nodiscard]] std::optional<Setup> setup_if_any(std::uint64_t action) const;

 private:
  Nanos run_length_;
  std::set<std::uint64_t> dropped_;
  std::map<std::uint64_t, trace::PlannedPlace> places_;
};

/// The places at which the runs of one kind followed their plan each time, and those at which they
/// sometimes did.
struct DonePlaces {
  DonePlaces(const Evidence& evidence, Rerun::Kind kind);

  std::set<std::uint64_t> always;
  std::set<std::uint64_t> ever;
};

/// The source lines of places, by their fingerprints.
using PlaceLabels = std::map<std::uint64_t, std::string>;
PlaceLabels labels_of_waits(const Report& report);

/// Adds a gap for each place that those runs left out. `action` is what they did there: "wait".
void add_place_gaps(Rerun::Kind kind, std::string_view action, const PlaceLabels& labels,
                    JudgedRun& run);

}  // namespace gputrace
