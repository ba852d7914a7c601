// `gputrace verify`.
#include <fmt/format.h>

#include <chrono>

#include "launcher/cli/commands.h"
#include "launcher/cli/conclusion.h"
#include "launcher/cli/console.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/verdicts/analysis.h"
#include "launcher/verdicts/own_numbers.h"
#include "launcher/verify/runner.h"
#include "trace/rank.h"

namespace gputrace {
namespace {

using Kind = Rerun::Kind;

Gap gap_for_changed(const std::filesystem::path& path, bool is_in_place) {
  return {files_changed,
          fmt::format("{} changed during a later run, so it may hold that run's altered results{}.",
                      shown_name(path).string(), is_in_place ? "" : ", or another job's"),
          "check the file before you use its numbers"};
}

class Verification {
 public:
  Verification(const Options& options, const Outputs& outputs, const std::filesystem::path& folder)
      : options_(options),
        outputs_(outputs),
        folder_(folder),
        runner_(options.operands, options.recording, folder, options.in_place) {}

  /// Makes all the runs. Returns how the last one ended.
  Ending run() {
    const std::size_t rounds = options_.repeat.value_or(1);
    total_ = 1 + rounds * (options_.cold_cache ? 3 : 2);
    tell(fmt::format("verify will run the program up to {} times, and show its output once",
                     total_));
    const auto began = std::chrono::steady_clock::now();
    announce("traced");
    const Ending traced = runner_.run_traced(Supervisor());
    const Nanos length = (std::chrono::steady_clock::now() - began) / std::chrono::nanoseconds(1);
    evidence = read_raw_folder(folder_);
    evidence.add_user_code(options_.user_code);
    own_numbers_.emplace(evidence, true);
    evidence.reruns.push_back({Kind::traced, traced.status, traced.signal});
    if (evidence.reruns.back().has_failed()) return traced;

    const Report first = report_so_far();
    Plan plan(first, length);
    if (first.claims.empty() && !plan.has_work_for(Kind::with_waits)) {
      tell("the program printed no timing, so it is not run again");
      return traced;
    }
    for (const std::filesystem::path& path : runner_.prepare_reruns()) {
      tell(shown_name(path).string() +
           " was too large to copy, so later runs see it as the first run left it");
    }
    repeat(plan, rounds);
    for (const std::filesystem::path& path : runner_.changed_files())
      evidence.gaps.push_back(gap_for_changed(path, options_.in_place));
    const Rerun& last = evidence.reruns.back();
    return {last.status, last.signal};
  }

  Evidence evidence;

 private:
  [[nodiscard]] Report report_so_far() const {
    const Progress progress("analysing");
    Report report = judge(evidence);
    outputs_.suppress(report);
    return report;
  }

  void repeat(Plan& plan, std::size_t rounds) {
    std::vector<Kind> kinds{Kind::with_waits};
    if (options_.cold_cache) kinds.push_back(Kind::cold_cache);
    std::erase_if(kinds, [&](Kind kind) { return !plan.has_work_for(kind); });
    if (!plan.has_work_for(Kind::with_waits) && !options_.quiet)
      tell("no wait is missing, so none is added");
    total_ = 1 + rounds * (kinds.size() + 1);
    for (std::size_t round = 0; round < rounds; ++round) {
      if (!run_round(plan, kinds)) return;
    }
    // One run of each kind can be fooled by noise, and nothing else speaks against such a number.
    // A run alone may also have shown a wait to be missing that the traced run did without.
    const Report report = report_so_far();
    const bool has_new_waits = plan.add_waits_of(report);
    if (!has_new_waits && (options_.repeat || !plan.has_work_for(Kind::with_waits) ||
                           !report.experiment.value_or(Experiment{}).has_new_suspicion))
      return;
    tell("a number moved that the traced run did not refute, so 2 more runs make sure");
    total_ += 2;
    run_round(plan, {Kind::with_waits});
  }

  /// The run alone comes last, so that with --in-place its files stay. Returns whether all
  /// succeeded.
  bool run_round(Plan& plan, const std::vector<Kind>& kinds) {
    for (const Kind kind : kinds) {
      while (plan.has_work_for(kind)) {
        if (!run_once(kind, plan)) return false;
        if (!evidence.reruns.back().has_timed_out()) break;
        const bool is_repeated = plan.has_work_for(kind);
        tell(fmt::format("an added wait timed out, and is dropped{}",
                         is_repeated ? "; that run is repeated" : ""));
        total_ += is_repeated ? 1 : 0;
      }
    }
    return run_once(Kind::alone, plan);
  }

  bool run_once(Kind kind, Plan& plan) {
    constexpr std::array names{"traced", "alone", "with the missing waits", "with a cold cache"};
    announce(names.at(static_cast<std::size_t>(kind)));
    const Supervisor supervisor;
    const Progress progress("running");
    Rerun& run = evidence.reruns.emplace_back(runner_.rerun(kind, plan, supervisor));
    if (own_numbers_) own_numbers_->keep_the_same(run.output);
    if (!run.has_failed()) return true;
    for (const std::string& line : runner_.last_errors())
      tell(fmt::format("{} said: {}", run.name(), line));
    return false;
  }

  void announce(std::string_view how) {
    ++made_;
    if (!options_.quiet) tell(fmt::format("run {} of {}: {}", made_, total_, how));
  }

  const Options& options_;
  const Outputs& outputs_;
  std::filesystem::path folder_;
  Runner runner_;
  std::optional<OwnNumbers> own_numbers_;
  std::size_t made_ = 0;
  std::size_t total_ = 0;
};

}  // namespace

Ending verify_command(const Options& options) try {
  if (trace::rank_of_this_process()) {
    throw UsageError(
        "one rank of a job cannot be run again by itself: put gputrace verify in front of mpirun, "
        "srun or torchrun");
  }
  Outputs outputs(options);
  const ScratchFolder folder;
  std::optional<TraceFile> trace;
  if (options.trace_path) trace.emplace(*options.trace_path, folder.path());
  Verification verification(options, outputs, folder.path());
  const Ending ending = verification.run();
  return conclude(
      ending, [&] { return std::move(verification.evidence); }, outputs, trace, options);
} catch (const NeedsTerminal& refusal) {
  throw UsageError(refusal.what());
} catch (const CannotIsolate& refusal) {
  throw UsageError(refusal.what());
}

}  // namespace gputrace
