#include "launcher/verify/plan_file.h"

#include <fstream>
#include <map>
#include <set>

#include "trace/environment.h"

namespace gputrace {

void write_plan(std::span<const trace::PlannedPlace> places,
                const std::filesystem::path& trace_folder) {
  const auto bytes = std::as_bytes(places);
  if (!std::ofstream(trace_folder / environment::plan_file, std::ios::binary)
           .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes))
           .flush())
    throw std::system_error(errno, std::generic_category(),
                            "cannot write to " + trace_folder.string());
}

std::vector<trace::PlaceReport> read_outcomes(std::span<const trace::PlannedPlace> places,
                                              const std::filesystem::path& trace_folder) {
  std::map<std::uint64_t, std::set<trace::PlaceOutcome>> outcomes;
  std::ifstream file(trace_folder / environment::place_reports, std::ios::binary);
  for (trace::PlaceReport report; file.read(reinterpret_cast<char*>(&report), sizeof report);)
    outcomes[report.fingerprint].insert(report.outcome);
  std::vector<trace::PlaceReport> reports;
  for (const trace::PlannedPlace& place : places) {
    std::set<trace::PlaceOutcome>& own = outcomes[place.fingerprint];
    if (own.empty()) own.insert(trace::PlaceOutcome::never_reached);
    for (const trace::PlaceOutcome outcome : own) reports.push_back({place.fingerprint, outcome});
  }
  return reports;
}

std::vector<trace::LaunchReport> read_launches(const std::filesystem::path& trace_folder) {
  std::vector<trace::LaunchReport> all;
  std::ifstream file(trace_folder / environment::launch_reports, std::ios::binary);
  for (trace::LaunchReport report; file.read(reinterpret_cast<char*>(&report), sizeof report);)
    all.push_back(report);
  return all;
}

}  // namespace gputrace
