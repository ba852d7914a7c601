// Runs the stages, from traces through timelines, timers and rules to a report.
#pragma once

#include <deque>
#include <filesystem>

#include "launcher/report/report.h"

namespace gputrace {

class Analysis {
 public:
  void add(trace::Process process);
  void add_gap(Gap gap);
  Report finish();

 private:
  Symbolizer symbolizer_;
  std::deque<Timeline> timelines_;
  std::vector<Run> runs_;
  Report report_;
};

/// Analyses a folder of raw files. Throws if it cannot be read.
Report analyse_folder(const std::filesystem::path& directory);

}  // namespace gputrace
