#include "launcher/rules/host_severity.h"

#include "launcher/printed/candidate.h"

namespace gputrace {

Severity severity_when_wrong(const Run& run) {
  if (run.printed != nullptr) return Severity::error;
  return run.host && run.host->candidate->matches.empty() ? Severity::warning : Severity::note;
}

bool is_mismatched(const HostFacts& host, double (*error_ms)(const HostError&),
                   double HostError::* truth) {
  const auto is_off = [&](const HostError& error) {
    return is_mismatch(error_ms(error), error.*truth);
  };
  return host.own && is_off(*host.own) && is_off(host.shown.value_or(*host.own));
}

bool is_labelled(const Run& run, std::initializer_list<std::string_view> stems) {
  return run.printed != nullptr && mentions(run.printed->series->label, stems);
}

}  // namespace gputrace
