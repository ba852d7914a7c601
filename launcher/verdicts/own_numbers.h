// Takes all but the program's own timings out of the evidence's result files. It comes before the
// evidence is judged or saved, so nothing else in those files can reach a report or a trace.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "launcher/output/excerpt.h"
#include "launcher/timeline/evidence.h"

namespace gputrace {

/// Drops the floats that the program formatted or divided, except the full values of its timings
/// and the divisions that lead to those. It comes before a trace is saved. No report holds any.
void keep_own_values(Evidence& evidence);

class OwnNumbers {
 public:
  /// Cuts the traced run's files down to their claims. For `verify`, a speed-up or the like beside
  /// those stays too.
  explicit OwnNumbers(Evidence& evidence, bool with_ratios = false);

  /// Cuts a later run's files down to the numbers that have the same labels.
  void keep_the_same(std::vector<OutputStream>& output) const;

 private:
  void cut(std::vector<OutputStream>& output, std::vector<ChosenNumber> chosen) const;

  bool with_ratios_;
  /// What is kept beside a number, by its label.
  std::map<std::string, ChosenNumber> known_;
};

}  // namespace gputrace
