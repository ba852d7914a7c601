// The report in one sentence.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

enum class Mood : std::uint8_t { plain, good, doubtful, bad };

struct VerdictLine {
  std::string text;
  Mood mood = Mood::plain;
};

VerdictLine verdict_of(const Report& report);

}  // namespace gputrace
