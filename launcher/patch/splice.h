// Changes to a source file's bytes, and the lines and the diff that they come to.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/verdicts/report.h"

namespace gputrace {

struct Splice {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;

  auto operator<=>(const Splice&) const = default;
};

/// Where the line that holds this offset starts, and where the next one does.
std::size_t start_of_line(std::string_view source, std::size_t offset);
std::size_t end_of_line(std::string_view source, std::size_t offset);

/// The blanks that start that line, and the characters that end it, or that end the line before.
std::string_view indentation_at(std::string_view source, std::size_t offset);
std::string_view line_ending_at(std::string_view source, std::size_t offset);

/// In the order of their lines, and without their paths. No splices may overlap.
std::vector<SourceEdit> edits_of(std::string_view source, const std::set<Splice>& splices);

/// A unified diff of one file, for `patch -p1`.
std::string diff_of(const std::string& path, std::string_view source,
                    std::span<const SourceEdit> edits);

}  // namespace gputrace
