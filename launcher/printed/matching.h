// Decides which printed numbers are which timers'.
//
// Any number equals some summary of some pair of clock reads if enough are tried. So each match
// gets the chance that it is a coincidence, from how closely it fits and how many others were
// tried, and the Benjamini-Hochberg procedure accepts as many as keep a false one unlikely.
#pragma once

#include <span>

#include "launcher/printed/candidate.h"

namespace gputrace {

/// A duration, printed with its unit, that is far from everything measured.
struct Stray {
  const std::string* line = nullptr;
  std::size_t count = 0;
};

/// Fills in the candidates' matches. `unmeasured_ms` is the longest time that clock reads outside
/// all candidates could explain.
std::vector<Stray> match_output(const Output& output, std::span<Candidate* const> candidates,
                                double unmeasured_ms);

/// Whether the number is `milliseconds` in one of the units, to the digits printed.
bool could_be(const PrintedNumber& number, double milliseconds);

}  // namespace gputrace
