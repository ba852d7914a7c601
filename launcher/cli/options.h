// The command line.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "launcher/rules/rule.h"
#include "launcher/run/preload.h"

namespace gputrace {

/// Something that the user must correct. It ends gputrace with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Format : std::uint8_t {
  log,
  json,
  markdown,
  html,
  perfetto,
  sarif,
  csv,
  claims_csv,
  lines_csv,
  patch
};

struct Gate {
  Severity fails_on = Severity::error;
  int status = 1;
  /// The gate also fails unless there are claims, and all were checked.
  bool fails_on_unchecked = false;
};

struct Options {
  enum class Action : std::uint8_t {
    run,
    verify,
    report,
    compare,
    clocks,
    explain,
    doctor,
    help,
    version
  };
  Action action = Action::run;
  /// The program and its arguments, or the command's.
  std::vector<std::string> operands;

  Recording recording;

  std::optional<std::string> trace_path;
  std::map<Format, std::string> files;
  bool lines = false;
  bool quiet = false;
  bool verbose = false;
  std::optional<std::string> suppressions_file;
  std::vector<std::string> user_code;
  std::optional<Gate> gate;
  std::optional<double> fail_above;
  /// `compare` takes commands to run, and not traces.
  bool race = false;
  std::chrono::nanoseconds max_time = std::chrono::minutes(1);

  std::optional<std::size_t> repeat;
  bool cold_cache = false;
  bool count_work = false;
  bool no_replay = false;
  bool in_place = false;
};

/// Takes the arguments after the command's own name. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace gputrace
