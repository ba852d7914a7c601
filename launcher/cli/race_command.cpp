// `gputrace compare --run`.
#include <fcntl.h>
#include <fmt/format.h>

#include <deque>
#include <memory>
#include <numeric>
#include <random>

#include "launcher/cli/answer.h"
#include "launcher/cli/commands.h"
#include "launcher/compare/presentation.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/support/text.h"
#include "launcher/verdicts/own_numbers.h"
#include "launcher/verify/runner.h"

namespace gputrace {
namespace {

/// A run has ended by a signal that was meant for gputrace too.
struct Interrupted : std::exception {
  explicit Interrupted(Ending how) : ending(how) {}
  Ending ending;
};

/// One command. Its traced run changes the user's files, and its other runs are isolated.
class ComparedCommand {
 public:
  ComparedCommand(const std::string& command, std::size_t position, const Options& options)
      : name_(name_of_command(position)),
        runner_({"/bin/sh", "-c", command}, {.is_quiet = true}, folder_.path(), options.in_place) {}

  const Report& trace() {
    tell(fmt::format("tracing {}, to check its numbers", name_));
    check(runner_.run_traced_unseen(Supervisor()));
    evidence_ = read_raw_folder(folder_.path());
    labels_ = keep_own_numbers(evidence_);
    const JudgedRun& run = judged_.emplace(evidence_);
    std::vector<WantedNumber> wanted;
    wanted.reserve(run.report.claims.size());
    for (const JudgedClaim& claim : run.report.claims)
      wanted.push_back({run.text_of(claim), claim.value});
    pairing_ = std::make_unique<NumberPairing>(evidence_.output, wanted);
    runner_.prepare_reruns();
    return run.report;
  }

  /// Runs the command untraced, and returns what it printed for each claim of the traced run.
  std::vector<std::optional<double>> run() {
    Rerun run = runner_.rerun(Rerun::Kind::alone, {}, Supervisor());
    check({run.status, run.signal});
    keep_the_same(labels_, run.output);
    std::vector<std::optional<double>> values;
    for (const std::optional<Counterpart>& number : pairing_->in(run.output))
      values.push_back(number ? std::optional(number->value) : std::nullopt);
    return values;
  }

 private:
  void check(Ending ending) const {
    if (ending.signal == SIGINT || ending.signal == SIGTERM || ending.signal == SIGHUP)
      throw Interrupted(ending);
    if (ending.status == 0 && ending.signal == 0) return;
    for (const std::string& line : runner_.last_errors())
      tell(fmt::format("{} said: {}", name_, line));
    throw UsageError(ending.signal != 0
                         ? fmt::format("command {} was ended by signal {}", name_, ending.signal)
                         : fmt::format("command {} failed with status {}", name_, ending.status));
  }

  std::string name_;
  ScratchFolder folder_;
  Runner runner_;
  Evidence evidence_;
  KeptLabels labels_;
  std::optional<JudgedRun> judged_;
  std::unique_ptr<NumberPairing> pairing_;
};

/// Each command must have a number to be ranked by.
void check_rows(const Race& race, std::span<const Report* const> reports) {
  for (std::size_t command = 0; command < reports.size(); ++command) {
    if (!reports[command]->used_gpu)
      throw UsageError(fmt::format("command {} used no GPU", name_of_command(command)));
  }
  for (std::size_t command = 1; command < reports.size(); ++command) {
    const RaceRow* wrong = nullptr;
    bool can_rank = false;
    for (const RaceRow& row : race.rows) {
      if (row.command != command) continue;
      can_rank = can_rank || row.objection.empty();
      wrong = &row;
    }
    if (can_rank) continue;
    const std::string both = fmt::format("{} and {}", name_of_command(0), name_of_command(command));
    throw UsageError(
        wrong != nullptr
            ? fmt::format(
                  "{} share only numbers that are refuted ({}); run gputrace on that command "
                  "for the line and the fix",
                  both, wrong->objection)
            : fmt::format("{} share no timing ({} and {}); print them under the same words", both,
                          counted(reports[0]->claims.size(), "number"),
                          reports[command]->claims.size()));
  }
}

/// The order changes in each round, so that no command always runs on a warmer GPU.
void run_rounds(std::deque<ComparedCommand>& racers, std::chrono::nanoseconds most, Race& race) {
  using Clock = std::chrono::steady_clock;
  std::mt19937 random(std::random_device{}());
  std::vector<std::size_t> order(racers.size());
  std::iota(order.begin(), order.end(), 0);
  ProgressBar bar;
  const Clock::time_point start = Clock::now();
  while (!race.is_settled() && (race.rounds == 0 || Clock::now() - start < most)) {
    bar.show(std::chrono::duration<double>(Clock::now() - start) / most,
             fmt::format("round {}", race.rounds + 1));
    std::ranges::shuffle(order, random);
    Race::Round round(racers.size());
    for (const std::size_t command : order) round[command] = racers[command].run();
    race.add(round);
  }
}

}  // namespace

Ending race_command(const Options& options) try {
  Answer answer(options);
  // The runs cannot share stdin, so all of them read /dev/null.
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  std::deque<ComparedCommand> racers;
  for (const std::string& command : options.operands)
    racers.emplace_back(command, racers.size(), options);
  std::vector<const Report*> reports;
  reports.reserve(racers.size());
  for (ComparedCommand& racer : racers) reports.push_back(&racer.trace());
  Race race(reports);
  check_rows(race, reports);
  std::optional<Ending> interruption;
  try {
    run_rounds(racers, options.max_time, race);
  } catch (const Interrupted& interrupted) {
    interruption = interrupted.ending;
  }
  answer.give(
      race, terminal_race,
      {{Format::json, json_race}, {Format::markdown, markdown_race}, {Format::html, html_race}});
  if (interruption) return *interruption;
  return {options.fail_above ? status_for(race.regressions(*options.fail_above)) : 0};
} catch (const Interrupted& interrupted) {
  return interrupted.ending;
} catch (const NeedsTerminal&) {
  throw UsageError("a command that is raced cannot take input from the terminal");
} catch (const CannotIsolate& refusal) {
  throw UsageError(refusal.what());
}

}  // namespace gputrace
