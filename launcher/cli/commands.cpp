// The commands that only read, measure and print.
#include "launcher/cli/commands.h"

#include <fmt/format.h>

#include <csignal>

#include "launcher/cli/answer.h"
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
  answer.give(comparison, terminal_comparison,
              {{Format::json, json_comparison}, {Format::markdown, markdown_comparison}});
  return options.fail_above ? status_for(regressions(comparison, *options.fail_above)) : 0;
}

int clocks_command(const Options& options) {
  Answer answer(options);
  clocks::Survey survey;
  clocks::survey_host(survey);
  clocks::survey_cuda(survey);
  clocks::survey_opencl(survey);
  answer.give(survey, clocks::terminal_survey, {{Format::json, clocks::json_survey}});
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
