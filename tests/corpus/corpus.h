// The recorded runs, and the claims that their programs' comments say they must give.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "launcher/analysis/analysis.h"

namespace gputrace::test {

struct RecordedRun {
  /// The trace's, without its suffix.
  std::string name;
  std::filesystem::path source;
  /// It is of a program with a bug, run with the argument `fixed`.
  bool is_fixed = false;

  [[nodiscard]] Evidence evidence() const;
};

bool has_bug(const std::filesystem::path& source);

/// By name.
std::vector<RecordedRun> recorded_runs();

/// A number in the output, and what must be said of it.
struct ExpectedClaim {
  std::string line;
  std::string text;
  /// Such as "refuted wrong-unit".
  std::string verdict;
  /// What the repaired program printed in its place, when it ran alone. Only for a wrong number.
  std::optional<std::string> truth;
};

std::vector<ExpectedClaim> expected_claims(const RecordedRun& run, const Evidence& evidence);

/// The line before which a wait cures the program's bug, if its comments name one.
std::optional<int> line_to_fix(const RecordedRun& run);

/// Of both streams and the result files.
std::string text_of(const Evidence& evidence);

std::filesystem::path corpus_folder();

}  // namespace gputrace::test
