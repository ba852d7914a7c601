// The command line.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gputrace {

/// Something that the user must correct. It ends gputrace with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Options {
  enum class Action : std::uint8_t { run, report, clocks, help, version };
  Action action = Action::run;
  /// The program and its arguments, or the one trace folder.
  std::vector<std::string> operands;
  std::optional<std::string> json_file;
  bool no_cupti = false;
  bool no_capture = false;
};

/// Takes the arguments after the command's own name. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace gputrace
