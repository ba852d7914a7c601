// What the rules that judge usages share.
#pragma once

#include <functional>
#include <optional>

#include "launcher/rules/rule.h"

namespace gputrace {

/// For a fault that is as bad whether or not the run was printed. The worst runs count.
Objection judge_each_run(const Usage& usage, std::optional<Severity> (*judge)(const MeasuredRun&));

Runs runs_where(const Usage& usage, bool (*holds)(const MeasuredRun&));

Objection objection_to_all(const Usage& usage, Severity severity);

/// For runs whose time is wrong: an error if it was printed or used, a warning if none of the
/// timer's runs was, and otherwise a note, which is not reported.
Severity severity_when_wrong(const Usage& usage);

/// Whether a time is wrong by enough to matter: by more than both 10% and 20 µs.
bool is_mismatch(double error_ms, double true_ms);

/// Whether `part` is at least half of `whole` by count, for work without GPU times. Copies are
/// usually meant to overlap kernels, so they count only if there is no kernel.
bool is_at_least_half(WorkCount part, WorkCount whole);

/// Applies the formula to `milliseconds` of each run. Nothing if any run has no such time.
std::optional<double> total_if_known(
    const Usage& usage,
    const std::function<std::optional<double>(const MeasuredRun&)>& milliseconds);

/// The repair for a fault that does not change what the timer measures.
std::optional<double> time_as_measured(const Usage& usage);

/// The repair for a wrong count: the time that would give the right number with that wrong count.
std::optional<double> time_for_its_count(const Usage& usage);

/// The repair for events that gave no time, or missed their work: the time that the work took.
std::optional<double> time_of_work(const Usage& usage);

/// The repair for a host timer: the time on the wall, with a wait at both ends.
std::optional<double> time_with_waits(const Usage& usage);
std::optional<double> time_with_waits_of(const MeasuredRun& run);

}  // namespace gputrace
