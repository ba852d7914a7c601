// `gputrace verify`.
#include <fmt/format.h>

#include <chrono>

#include "launcher/cli/commands.h"
#include "launcher/cli/conclusion.h"
#include "launcher/cli/console.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/verdicts/own_numbers.h"
#include "launcher/verify/runner.h"
#include "trace/rank.h"

namespace gputrace {
namespace {

/// Includes the traced run, but not the extra runs that the user has asked for.
constexpr std::size_t most_runs = 5;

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
    tell(fmt::format("verify will run the program up to {} times, and show its output once",
                     total_));
    const auto began = std::chrono::steady_clock::now();
    announce("traced");
    const Ending traced = runner_.run_traced(Supervisor());
    experiment_options_.run_length =
        (std::chrono::steady_clock::now() - began) / std::chrono::nanoseconds(1);
    evidence = read_raw_folder(folder_);
    evidence.add_user_code(options_.user_code);
    evidence.reruns.push_back({Rerun::Kind::traced, traced.status, traced.signal});
    if (!evidence.reruns.back().has_failed()) make_experiments();
    for (const std::filesystem::path& path : runner_.changed_files())
      evidence.gaps.push_back(gap_for_changed(path, options_.in_place));
    const Rerun& last = evidence.reruns.back();
    return {last.status, last.signal};
  }

  Evidence evidence;

 private:
  struct Step {
    const Experiment* experiment;
    Setup setup;
  };

  [[nodiscard]] bool is_extra(const Experiment& experiment) const {
    return experiment.asked_for_by != nullptr && experiment_options_.*experiment.asked_for_by;
  }

  /// The first experiment that has not been made, and could show something.
  std::optional<Step> next_step(std::optional<JudgedRun>& so_far) const {
    const Progress progress("analysing");
    if (so_far) so_far->judge_again();
    JudgedRun& run = so_far ? *so_far : so_far.emplace(evidence);
    conclude_experiments(run);
    outputs_.suppress(run.report);
    std::vector<const Experiment*> open(all_experiments().begin(), all_experiments().end());
    std::erase_if(open, [&](const Experiment* one) {
      return made_.contains(one) || (runs_left_ == 0 && !is_extra(*one));
    });
    // With --in-place, the unaltered run is reserved for last, so that its files are what remains.
    const auto is_alone = [](const Experiment* one) { return one->kind == Rerun::Kind::alone; };
    if (options_.in_place) {
      if (std::ranges::none_of(open, is_alone)) return std::nullopt;
      std::ranges::stable_partition(open, std::not_fn(is_alone));
      std::erase_if(open, [&](const Experiment* one) {
        return runs_left_ == 1 && !is_extra(*one) && !is_alone(one);
      });
    }
    for (const Experiment* experiment : open) {
      std::optional<Setup> setup = experiment->plan(run, experiment_options_);
      if (!setup && options_.in_place && is_alone(experiment) && !made_.empty()) setup.emplace();
      if (setup) return Step{experiment, std::move(*setup)};
    }
    return std::nullopt;
  }

  void make_experiments() {
    if (options_.in_place && runner_.has_written_files() &&
        !std::exchange(experiment_options_.forbids_replay, true))
      tell("no clock is replayed, since --in-place would let false numbers into your files");
    std::optional<JudgedRun> so_far;
    while (const std::optional<Step> step = next_step(so_far)) {
      if (evidence.reruns.size() == 1) prepare_reruns();
      const Experiment& experiment = *step->experiment;
      for (std::size_t round = 0; round < (experiment.is_repeated ? rounds_ : 1); ++round) {
        if (!run_once(*step)) return;
        if (evidence.reruns.back().has_timed_out()) break;
      }
      if (evidence.reruns.back().has_timed_out()) {
        tell("an added wait timed out, and is dropped; that run is repeated if it has others");
        ++total_;
        continue;
      }
      made_.insert(&experiment);
      if (!is_extra(experiment)) --runs_left_;
    }
    if (evidence.reruns.size() == 1) tell("no other run could show anything, so none is made");
  }

  void prepare_reruns() {
    for (const std::filesystem::path& path : runner_.prepare_reruns()) {
      tell(shown_name(path).string() +
           " was too large to copy, so later runs see it as the first run left it");
    }
  }

  /// Returns whether it succeeded.
  bool run_once(const Step& step) {
    announce(step.experiment->how);
    const Supervisor supervisor;
    const Progress progress("running");
    if (!evidence.reruns.emplace_back(runner_.rerun(step.experiment->kind, step.setup, supervisor))
             .has_failed())
      return true;
    for (const std::string& line : runner_.last_errors())
      tell(fmt::format("the run {} said: {}", step.experiment->how, line));
    return false;
  }

  void announce(std::string_view how) const {
    if (!options_.quiet)
      tell(fmt::format("run {} of at most {}: {}", evidence.reruns.size() + 1, total_, how));
  }

  const Options& options_;
  const Outputs& outputs_;
  std::filesystem::path folder_;
  Runner runner_;
  ExperimentOptions experiment_options_{.cold_cache = options_.cold_cache,
                                        .count_work = options_.count_work,
                                        .forbids_replay = options_.no_replay};
  std::size_t rounds_ = options_.repeat.value_or(1);
  /// How many more experiments may run. With several rounds there is room for all of them.
  std::size_t runs_left_ = rounds_ > 1 ? most_runs : most_runs - 1;
  /// Each further round repeats two runs: the unaltered one, and the one with added waits.
  std::size_t total_ = 1 + runs_left_ + 2 * (rounds_ - 1) + (options_.cold_cache ? rounds_ : 0) +
                       (options_.count_work ? 1 : 0);
  std::set<const Experiment*> made_;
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
  const auto gather = [&] {
    keep_own_numbers(verification.evidence);
    return std::move(verification.evidence);
  };
  return conclude(ending, gather, outputs, trace, options);
} catch (const NeedsTerminal& refusal) {
  throw UsageError(refusal.what());
} catch (const CannotIsolate& refusal) {
  throw UsageError(refusal.what());
}

}  // namespace gputrace
