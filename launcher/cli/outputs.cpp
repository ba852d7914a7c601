#include "launcher/cli/outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "launcher/cli/console.h"
#include "launcher/formats/csv.h"
#include "launcher/formats/html.h"
#include "launcher/formats/json.h"
#include "launcher/formats/perfetto.h"
#include "launcher/formats/sarif.h"
#include "launcher/formats/terminal.h"
#include "launcher/patch/patch.h"
#include "launcher/support/descriptor.h"
#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "launcher/timeline/part.h"
#include "launcher/verdicts/last_line.h"
#include "trace/rank.h"

namespace gputrace {
namespace {

namespace fs = std::filesystem;

/// Adds the rank to the file's name, so that ranks given the same path do not overwrite each other.
std::string own_path(const std::string& given, const Options& options) {
  const auto rank = trace::rank_of_this_process();
  if (!rank || options.action != Options::Action::run || given.starts_with("/dev/")) return given;
  fs::path path(given);
  return path.replace_extension(fmt::format("rank{}{}", rank->number, path.extension().string()));
}

/// Empty if the gate passes.
std::string why_gate_fails(const Gate& gate, const Report& report) {
  const auto findings = std::ranges::count_if(
      report.findings, [&](const Finding& finding) { return finding.severity >= gate.fails_on; });
  if (findings > 0)
    return fmt::format("{} of level {}{}", counted(static_cast<std::size_t>(findings), "finding"),
                       name_of(gate.fails_on), gate.fails_on == Severity::error ? "" : " or worse");
  if (const auto gap = std::ranges::find_if_not(report.gaps, is_mild); gap != report.gaps.end())
    return fmt::format("the run was not fully observed [{}]", gap->kind);
  if (std::ranges::count(report.timers, verdict_unverified, &TimerSummary::verdict) > 0)
    return "a timer could not be verified";
  if (!gate.fails_on_unchecked) return {};
  if (const std::size_t unchecked = report.claim_counts[ClaimVerdict::unchecked]; unchecked > 0)
    return counted(unchecked, "printed number") + " could not be checked";
  if (std::ranges::any_of(report.gaps, [](const Gap& gap) {
        return gap.kind == output_limit || gap.kind == result_file_gap;
      }))
    return "not all of the output was checked";
  return report.claim_counts.total() == 0 ? "no printed number was checked" : "";
}

/// Quotes `word` for a shell, if it needs that.
std::string shell_word(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("_-+=/.,:@%").find(c) != npos;
  });
  return is_plain ? word : '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
}

/// The command that would prove the missing waits, or empty. The program's arguments may hold a
/// secret, and are never repeated. Only a run's own stderr names the program, so that a log file is
/// the same when it is made from a saved trace.
std::string verify_command_for(const Report& report, const Options& options, bool is_for_stderr) {
  const auto lacks_a_wait = [](const Finding& finding) {
    return finding.severity > Severity::note && is_cured_by_a_wait(finding.rule);
  };
  if (report.reruns || std::ranges::none_of(report.findings, lacks_a_wait)) return {};
  if (options.action == Options::Action::report && is_part(options.operands.front())) return {};
  std::string command = "gputrace verify --patch waits.diff";
  if (!is_for_stderr || options.action != Options::Action::run || trace::rank_of_this_process())
    return command + " -- PROGRAM";
  for (const std::string& glob : options.user_code) command += " --user-code " + shell_word(glob);
  return fmt::format("{} -- {}{}", command, shell_word(options.operands.front()),
                     options.operands.size() > 1 ? " ARGUMENTS" : "");
}

std::string text_of(const Report& report, const Options& options, bool is_for_stderr) {
  const bool in_colour = is_for_stderr && wants_colour(STDERR_FILENO);
  return options.quiet ? quiet_report(report, in_colour)
                       : terminal_report(report, in_colour,
                                         {.is_verbose = options.verbose,
                                          .shows_lines = options.lines,
                                          .verify_command =
                                              verify_command_for(report, options, is_for_stderr)});
}

std::string contents_of(Format format, const Report& report, const std::string& patch,
                        const Options& options) {
  switch (format) {
    case Format::json:
      return json_report(report);
    case Format::markdown:
      return markdown_report(report, options.lines);
    case Format::html:
      return html_report(report);
    case Format::perfetto:
      return perfetto_report(report);
    case Format::sarif:
      return sarif_report(report);
    case Format::csv:
      return csv_report(report);
    case Format::claims_csv:
      return claims_csv_report(report);
    case Format::lines_csv:
      return lines_csv_report(report);
    case Format::patch:
      return patch;
    case Format::log:
      break;
  }
  return text_of(report, options, false);
}

}  // namespace

Outputs::Outputs(const Options& options) : options_(options) {
  // A file among the program's arguments, as in `--data=rows.csv`, is the program's.
  std::vector<std::string> in_use;
  for (const std::string& word : options.operands) {
    const std::string name = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    if (access(name.c_str(), F_OK) == 0) in_use.push_back(name);
  }
  if (options.suppressions_file) {
    std::ifstream file(*options.suppressions_file);
    suppressions_ = read_suppressions(file, *options.suppressions_file);
    in_use.push_back(*options.suppressions_file);
  }
  if (options.trace_path) in_use.push_back(*options.trace_path);
  for (const auto& [format, given] : options.files) {
    const std::string path = own_path(given, options);
    files_.try_emplace(format, path);
    std::error_code error;
    const auto is_same = [&](const std::string& other) {
      return fs::exists(path, error)
                 ? fs::is_regular_file(path, error) && fs::equivalent(path, other, error)
                 : fs::weakly_canonical(fs::absolute(path), error) ==
                       fs::weakly_canonical(fs::absolute(other), error);
    };
    if (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) continue;
    if (std::ranges::any_of(in_use, is_same)) throw UsageError(path + " is given for two purposes");
    in_use.push_back(path);
  }
}

Extras Outputs::extras() const {
  const bool has_page = files_.contains(Format::html);
  return {.picture = has_page || files_.contains(Format::perfetto),
          .lines = has_page || options_.lines || files_.contains(Format::lines_csv),
          .context = options_.lines};
}

void Outputs::suppress(Report& report) const { gputrace::suppress(suppressions_, report); }

int Outputs::write(Report& report, bool to_stderr) {
  suppress(report);
  const bool needs_edits = options_.action == Options::Action::verify &&
                           (files_.contains(Format::patch) || files_.contains(Format::sarif));
  const std::string patch = needs_edits ? make_patch(report.findings) : "";
  std::vector<std::string> failures;
  for (auto& [format, file] : files_) {
    try {
      const Progress progress("writing the report");
      file.write(contents_of(format, report, patch, options_));
    } catch (const std::runtime_error& error) {
      failures.emplace_back(error.what());
    }
  }
  // A closed pipe, as after `| head`, is no error: the reader wanted no more.
  if (to_stderr && (!files_.contains(Format::log) || !failures.empty()) &&
      !write_all(STDERR_FILENO, text_of(report, options_, true)) && errno != EPIPE && errno != EIO)
    failures.emplace_back("cannot write the report to stderr");
  for (const std::string& failure : failures) tell(failure);
  if (files_.contains(Format::patch) && failures.empty() && !options_.quiet) {
    const std::string name = shell_word(options_.files.at(Format::patch));
    tell(patch.empty() ? name + " is empty: there is no edit to make"
                       : "add the waits with: patch -p1 <" + name);
  }

  if (options_.gate) {
    if (const std::string reason = why_gate_fails(*options_.gate, report); !reason.empty()) {
      tell("failed: " + reason);
      return options_.gate->status;
    }
    if (files_.contains(Format::log) && (report.timers.empty() || !report.gaps.empty()))
      tell("passed, but " + verdict_of(report).text);
  }
  return failures.empty() ? 0 : own_failure_status;
}

}  // namespace gputrace
