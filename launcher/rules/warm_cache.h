// A number is much worse once the GPU's cache is flushed before each run. Only `verify` can tell.
#pragma once

#include <optional>
#include <vector>

#include "launcher/rules/rule.h"

namespace gputrace::warm_cache {

extern const Rule rule;

/// What the program printed in place of one claim. Neither list is empty.
struct Numbers {
  std::vector<double> warm;
  std::vector<double> cold;
  /// The traced run's number. It is also warm, but tracing may have made it worse.
  std::optional<double> traced;
};

struct Judgement {
  /// Nothing if the rule does not apply.
  std::optional<Severity> severity;
  Explanation explanation;
};

/// Takes a position in Facts::claims.
Judgement judge(const Facts& facts, std::size_t position, const Numbers& numbers);

}  // namespace gputrace::warm_cache
