#include "launcher/reruns/rerun_numbers.h"

#include <cmath>

namespace gputrace {

RerunNumbers::RerunNumbers(const Evidence& evidence, std::span<const WantedNumber> wanted)
    : runs_(evidence.reruns) {
  for (const WantedNumber& number : wanted)
    positions_.emplace(number.text.data(), positions_.size());
  const NumberPairing pairing(evidence.output, wanted);
  for (const Rerun& run : runs_) {
    auto& own = found_.emplace_back();
    if (run.kind != Rerun::Kind::traced && !run.has_failed() && !run.has_timed_out())
      own = pairing.in(run.output, run.values);
  }
}

const Counterpart* RerunNumbers::in(const Rerun& run, std::string_view text) const {
  const auto position = positions_.find(text.data());
  if (position == positions_.end()) return nullptr;
  const auto& own = found_[static_cast<std::size_t>(&run - runs_.data())];
  if (own.empty()) return nullptr;
  const std::optional<Counterpart>& number = own[position->second];
  return number ? &*number : nullptr;
}

std::vector<double> RerunNumbers::values_in(Rerun::Kind kind, std::string_view text) const {
  std::vector<double> values;
  for (const Rerun& run : runs_) {
    const Counterpart* const number = run.kind == kind ? in(run, text) : nullptr;
    if (number != nullptr && !std::isnan(number->value)) values.push_back(number->value);
  }
  return values;
}

}  // namespace gputrace
