#include "launcher/rules/rule.h"

#include <array>

namespace gputrace {

#define GPUTRACE_RULES(RULE)      \
  RULE(launch_failed)             \
  RULE(profiling_disabled)        \
  RULE(event_invalid)             \
  RULE(event_not_ready)           \
  RULE(event_order)               \
  RULE(escaped_work)              \
  RULE(wrong_stream)              \
  RULE(host_timer_no_sync)        \
  RULE(host_timer_inherits_work)  \
  RULE(cpu_clock)                 \
  RULE(wrong_unit)                \
  RULE(wrong_arithmetic)          \
  RULE(wrong_count)               \
  RULE(impossible_rate)           \
  RULE(printed_value_unexplained) \
  RULE(event_not_synchronized)    \
  RULE(cold_start)                \
  RULE(uneven_work)               \
  RULE(wrong_average)             \
  RULE(unfair_comparison)         \
  RULE(profiler_on)               \
  RULE(trivial_input)             \
  RULE(warm_cache)                \
  RULE(too_short)                 \
  RULE(launch_bound)              \
  RULE(no_tensor_cores)           \
  RULE(pageable_copies)           \
  RULE(unstable_conditions)       \
  RULE(empty_timer)               \
  RULE(event_leak)

#define DECLARE(name)     \
  namespace name {        \
  extern const Rule rule; \
  }
GPUTRACE_RULES(DECLARE)

std::span<const Rule* const> all_rules() {
#define ADDRESS(name) &name::rule,
  static constexpr std::array rules{GPUTRACE_RULES(ADDRESS)};
  return rules;
}

const Label& Usage::label() const {
  static const Label none;
  return claim != nullptr ? claim->series->label : none;
}

double Usage::total(const std::function<double(const MeasuredRun&)>& milliseconds) const {
  if (formula.size() == 1) return milliseconds(runs().front());
  std::vector<double> values(formula.size());
  std::ranges::transform(runs(), values.begin(), milliseconds);
  return formula.of(std::move(values));
}

}  // namespace gputrace
