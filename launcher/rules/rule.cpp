#include "launcher/rules/rule.h"

#include <array>

namespace gputrace {

#define GPUTRACE_RULES(RULE)      \
  RULE(launch_failed)             \
  RULE(profiling_disabled)        \
  RULE(event_invalid)             \
  RULE(event_not_ready)           \
  RULE(event_order)               \
  RULE(wrong_stream)              \
  RULE(host_timer_no_sync)        \
  RULE(host_timer_inherits_work)  \
  RULE(cpu_clock)                 \
  RULE(wrong_unit)                \
  RULE(printed_value_unexplained) \
  RULE(event_not_synchronized)    \
  RULE(cold_start)                \
  RULE(too_short)                 \
  RULE(launch_bound)              \
  RULE(unstable_conditions)       \
  RULE(empty_timer)               \
  RULE(event_leak)

#define DECLARE(name) extern const Rule name##_rule;
GPUTRACE_RULES(DECLARE)

std::span<const Rule* const> all_rules() {
#define ADDRESS(name) &name##_rule,
  static constexpr std::array rules{GPUTRACE_RULES(ADDRESS)};
  return rules;
}

bool is_at_least_half(WorkCount part, WorkCount whole) {
  return whole.computing > 0 ? 2 * part.computing >= whole.computing : 2 * part.all >= whole.all;
}

bool is_mismatch(double error_ms, double true_ms) {
  return error_ms > 0.020 && error_ms > 0.10 * true_ms;
}

}  // namespace gputrace
