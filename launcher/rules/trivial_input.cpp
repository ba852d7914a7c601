// A timed matrix product has an input of zeros. Only `verify` can tell.

#include "launcher/rules/judging.h"

namespace gputrace::trivial_input {
namespace {

Objection judge(const Usage& usage) {
  return usage.work.has_zero_inputs && !usage.label().means_launch_time &&
                 !usage.label().means_set_up
             ? objection_to_all(usage, Severity::warning)
             : Objection{};
}

Explanation explain(const Timer& /*timer*/, const Usage& /*usage*/, const MeasuredRun& /*run*/) {
  return {"a timed matrix product runs on zeros",
          "A sample of one of its inputs is all zeros. They draw less power than real data, so the "
          "GPU holds a higher clock rate.",
          "fill the inputs with random values, or with real data"};
}

}  // namespace

extern const Rule rule{"trivial-input", judge, explain};

}  // namespace gputrace::trivial_input
