// Runs the stages, from traces through timelines, timers and rules to a report.
#pragma once

#include <deque>
#include <filesystem>

#include "launcher/printed/numbers.h"
#include "launcher/report/report.h"

namespace gputrace {

class Analysis {
 public:
  void add(trace::Process process);
  /// Takes what the program wrote to one stream.
  void add_output(std::string_view text) { output_.add(text); }
  void set_conditions(ConditionLog log) { conditions_ = std::move(log); }
  void add_gap(const Gap& gap);
  [[nodiscard]] bool saw_gpu_use() const { return report_.used_gpu; }
  Report finish(bool with_picture = false);

 private:
  Symbolizer symbolizer_;
  std::deque<Timeline> timelines_;
  Output output_;
  ConditionLog conditions_;
  Report report_;
};

std::string host_name();

/// Analyses a folder of raw files. Throws if it cannot be read.
Report analyse_folder(const std::filesystem::path& directory, bool with_picture);

}  // namespace gputrace
