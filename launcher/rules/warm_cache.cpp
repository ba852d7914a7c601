#include "launcher/rules/warm_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "launcher/counts/kernels.h"
#include "launcher/counts/peaks.h"
#include "launcher/support/statistics.h"
#include "launcher/support/text.h"

namespace gputrace::warm_cache {
namespace {

constexpr double least_change = 1.2;

/// Every cold number must be worse than every warm one, so that noise is not blamed on the cache.
bool is_worse_when_cold(const Numbers& numbers, bool is_rate) {
  const auto is_worse = [&](double warm, double factor) {
    return std::ranges::all_of(numbers.cold, [&](double cold) {
      return cold != warm && (is_rate ? cold * factor <= warm : cold >= warm * factor);
    });
  };
  return std::ranges::all_of(numbers.warm,
                             [&](double warm) { return is_worse(warm, least_change); }) &&
         (!numbers.traced || is_worse(*numbers.traced, 1));
}

}  // namespace

Judgement judge(const Facts& facts, std::size_t position, const Numbers& numbers) {
  const Claim& claim = facts.claims[position];
  if (!is_worse_when_cold(numbers, claim.is_rate())) return {};
  const Unit unit = claim.series->unit.value_or(Unit{});
  const auto text_of = [&](double value) {
    return rounded(value) + (unit.name.empty() ? "" : " ") + unit.name;
  };
  const double warm = numbers.warm.front();
  Judgement judgement{
      Severity::note,
      {"the number relies on a warm cache",
       fmt::format("With the GPU's cache flushed before each run of the timer, the program prints "
                   "{}, and not {}.",
                   text_of(median(numbers.cold).value_or(0)), text_of(warm)),
       "flush the cache before each run, or use more data than it holds, unless real use is as "
       "warm"}};
  const double limit = Peaks(facts.timelines).memory() * per_second_in(unit);
  if (counts_bytes(unit) && limit > 0 && warm > limit) {
    judgement.severity = Severity::warning;
    judgement.explanation.message +=
        fmt::format(" The memory itself gives at most {}.", text_of(limit));
  }
  if (const std::optional<std::size_t> timer = facts.judged[position].timer;
      timer && flushes_cache(facts.timers[*timer].runs)) {
    judgement.severity = Severity::warning;
    judgement.explanation.message +=
        " The program flushes the cache itself, and then warms it again.";
    judgement.explanation.fix = "flush last, after the inputs are written";
  }
  return judgement;
}

const Rule rule{.name = "warm-cache"};

}  // namespace gputrace::warm_cache
