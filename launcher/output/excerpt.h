// Cuts a result file's text down to chosen numbers and their labels. Such a file was never shown to
// anyone, and may hold a token or a patient's name beside a time.
//
//   {"args": {"hf_token": "hf_x9"}, "latency_ms": 4.2}   becomes   {"latency_ms": 4.2}
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "launcher/output/line_reading.h"

namespace gputrace {

struct ChosenNumber {
  /// A view into the text.
  std::string_view text;
  /// Null for a number that is no duration or rate.
  const Meaning* meaning = nullptr;
  /// Whether to keep the name of its row, and the whole numbers beside it.
  bool with_name = false;
  bool with_sizes = false;
};

/// `chosen` is in the order of the text.
std::string excerpt_of(std::string_view text, std::span<const ChosenNumber> chosen);

}  // namespace gputrace
