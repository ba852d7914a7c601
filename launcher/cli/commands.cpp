// The commands that only read, measure and print.
#include "launcher/cli/commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "launcher/cli/console.h"
#include "launcher/cli/outputs.h"
#include "launcher/cli/trace_source.h"
#include "launcher/clocks/presentation.h"
#include "launcher/compare/presentation.h"
#include "launcher/rules/manual.h"

namespace gputrace {
namespace {

Report read(const std::string& operand, const ReportOptions& options = {}) {
  const Progress progress("reading the trace");
  return read_source(operand, options);
}

/// A result for stdout, and for the file that --json names.
class Answer {
 public:
  explicit Answer(const Options& options) {
    if (options.files.contains(Format::json)) json_.emplace(options.files.at(Format::json));
  }

  template <class Result>
  void give(const Result& result, std::string (*as_text)(const Result&, bool),
            std::string (*as_json)(const Result&)) {
    if (json_) json_->write(as_json(result));
    print(as_text(result, wants_colour(STDOUT_FILENO)));
  }

 private:
  std::optional<OutputFile> json_;
};

}  // namespace

int report_command(const Options& options) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  Outputs outputs(options);
  Report report = read(options.operands.front(), {outputs.extras(), options.user_code});
  return outputs.write(report);
}

int compare_command(const Options& options) {
  Answer answer(options);
  const Report before = read(options.operands.front());
  const Comparison comparison = compare(before, read(options.operands.back()));
  answer.give(comparison, terminal_comparison, json_comparison);
  const auto reasons = options.fail_above ? regressions(comparison, *options.fail_above)
                                          : std::vector<std::string>();
  for (const std::string& reason : reasons) tell("failed: " + reason);
  return reasons.empty() ? 0 : 1;
}

int clocks_command(const Options& options) {
  Answer answer(options);
  clocks::Survey survey;
  clocks::survey_host(survey);
  clocks::survey_cuda(survey);
  clocks::survey_opencl(survey);
  answer.give(survey, clocks::terminal_survey, clocks::json_survey);
  return 0;
}

int explain_command(const Options& options) try {
  std::string text;
  if (options.operands.empty()) {
    for (const Rule* rule : all_rules())
      text += fmt::format("{:<27}{}\n", rule->name, summary_of(rule->name));
  } else {
    const std::string rule = rule_named(options.operands.front());
    text = fmt::format("{}\n\n{}", rule, without_markup(manual_of(rule)));
  }
  print(text);
  return 0;
} catch (const std::invalid_argument& error) {
  throw UsageError(error.what());
}

}  // namespace gputrace
