// What gputrace knows about the harnesses that people time their code with.
#pragma once

#include <optional>
#include <regex>
#include <string_view>
#include <vector>

#include "launcher/symbols/stack.h"

namespace gputrace {

struct Harness {
  std::string_view name;
  /// Its own frames have one of these in their path, or at the start of their function.
  std::vector<std::string_view> paths;
  std::vector<std::string_view> functions;
  /// Where it starts and stops a host timer. These are searched in the names of the functions
  /// between the clock and the harness's caller, innermost first, each followed by a space.
  std::optional<std::regex> start;
  std::optional<std::regex> stop;
  /// If it reads a CPU-time clock beside its wall clock, how to have it go by the latter.
  std::string_view fix_for_cpu_clock;
  /// A run is a loop, and what it prints is the time of one pass.
  bool divides_runs = false;
  /// Matches a line in which it prints a result.
  std::optional<std::regex> result;
  /// In the lines that these match, their groups hold no claim.
  std::vector<std::regex> no_claims;
};

/// Null unless the frame, whose function is demangled, is a harness's own.
const Harness* harness_of(const Location& frame);
/// The harness that makes this call for the user's code, or null.
const Harness* harness_behind(const Stack& call);

}  // namespace gputrace
