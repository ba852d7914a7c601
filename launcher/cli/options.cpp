#include "launcher/cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>

#include "launcher/cli/help.h"
#include "launcher/cli/quantities.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

namespace po = boost::program_options;
using Action = Options::Action;

struct Command {
  std::string_view name;
  Action action;
  std::size_t fewest_operands;
  std::size_t most_operands;
  std::string_view operands;
};

constexpr auto commands = std::to_array<Command>({
    {"verify", Action::verify, 1, SIZE_MAX, "a program to run"},
    {"report", Action::report, 1, 1, "one trace, folder or process id"},
    {"compare", Action::compare, 2, 2, "two traces, the old and the new"},
    {"clocks", Action::clocks, 0, 0, "no arguments"},
    {"explain", Action::explain, 0, 1, "one rule"},
    {"doctor", Action::doctor, 0, 0, "no arguments"},
});

constexpr Command racing{"compare --run", Action::compare, 2, SIZE_MAX,
                         "two or more commands, each in quotes"};

bool applies(const std::string& option, Action action, bool is_a_race) {
  if (option == "run" || option == "max-time") return is_a_race;
  if ((option == "in-place" || option == "html") && is_a_race) return true;
  if (options_under("Verifying").find_nothrow(option, false) != nullptr)
    return action == Action::verify;
  if (action == Action::verify) return option != "fail-above" && option != "no-capture";
  if (options_under("Recording").find_nothrow(option, false) != nullptr)
    return action == Action::run;
  if (action == Action::run || action == Action::report) return option != "fail-above";
  if (option == "json") return action == Action::compare || action == Action::clocks;
  return (option == "fail-above" || option == "markdown") && action == Action::compare;
}

/// The option, if any, that takes the argument after `flag` as its value. In a cluster of short
/// options, the first that takes a value takes the rest.
const po::option_description* awaiting_value(const std::string& flag,
                                             const po::options_description& described) {
  const auto with_value = [&](const std::string& name) {
    const auto* const option = described.find_nothrow(name, false);
    return option != nullptr && option->semantic()->min_tokens() > 0 ? option : nullptr;
  };
  if (flag.starts_with("--")) return with_value(flag.substr(2));
  for (std::size_t i = 1; i < flag.size(); ++i) {
    if (const auto* const option = with_value({'-', flag[i]}))
      return i + 1 == flag.size() ? option : nullptr;
  }
  return nullptr;
}

struct SplitArguments {
  std::vector<std::string> flags;
  std::vector<std::string> rest;
};

/// Splits at the first argument that is neither an option nor an option's value.
SplitArguments split_flags(const std::vector<std::string>& arguments) {
  const po::options_description described = options_under();
  auto next = arguments.begin();
  while (next != arguments.end() && next->starts_with('-') && *next != "--" && *next != "-") {
    const po::option_description* const option = awaiting_value(*next++, described);
    if (option == nullptr) continue;
    if (next == arguments.end() || next->starts_with("--"))
      throw UsageError("--" + option->long_name() + " needs a value");
    ++next;
  }
  return {{arguments.begin(), next}, {next, arguments.end()}};
}

/// Moves a command's options from `rest` to `flags`, and returns its operands, up to "--". Options
/// may come before or after the operands. A program's own options stay in `rest`.
std::vector<std::string> take_operands(std::vector<std::string>& rest,
                                       std::vector<std::string>& flags, bool are_a_programs) {
  std::vector<std::string> operands;
  while (!rest.empty() && rest.front() != "--") {
    SplitArguments more = split_flags(rest);
    flags.insert(flags.end(), more.flags.begin(), more.flags.end());
    rest = std::move(more.rest);
    if (are_a_programs) break;
    if (!more.flags.empty()) continue;
    operands.push_back(rest.front());
    rest.erase(rest.begin());
  }
  return operands;
}

po::variables_map parse_flags(const std::vector<std::string>& flags) {
  // An abbreviation that works today would be broken by tomorrow's option.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  const po::options_description described = options_under();
  po::variables_map values;
  try {
    po::store(po::command_line_parser(flags).options(described).style(style).run(), values);
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
  return values;
}

/// `read` returns nothing for a text that is not what is `expected`.
template <class Read>
auto read_option(const po::variables_map& values, const std::string& name,
                 std::string_view expected, const Read& read) -> decltype(read("")) {
  if (!values.contains(name)) return std::nullopt;
  const auto& text = values[name].as<std::string>();
  if (auto found = read(text)) return found;
  throw UsageError(fmt::format("--{} takes {}, not '{}'", name, expected, text));
}

std::optional<std::string> path_in(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<std::string> range_in(const std::string& text) {
  constexpr std::size_t longest = 1000;
  const bool names_range = text.starts_with(environment::nvtx_prefix) &&
                           text != environment::nvtx_prefix && text.size() <= longest;
  return names_range || text == environment::cuda_profiler || text == environment::on_request
             ? std::optional(text)
             : std::nullopt;
}

std::optional<std::size_t> rounds_in(const std::string& text) {
  constexpr std::size_t most = 100;
  std::size_t rounds = 0;
  const bool is_whole =
      *std::from_chars(text.data(), text.data() + text.size(), rounds).ptr == '\0';
  return is_whole && rounds >= 1 && rounds <= most ? std::optional(rounds) : std::nullopt;
}

std::optional<Gate> gate_in(const std::string& text) {
  if (text == "error") return Gate{};
  if (text != "warning" && text != "unchecked") return std::nullopt;
  return Gate{.fails_on = Severity::warning, .fails_on_unchecked = text == "unchecked"};
}

void read_values(const po::variables_map& values, Options& options) {
  const auto path = [&](const char* name) { return read_option(values, name, "a path", path_in); };
  for (const auto& [format, name] : {std::pair(Format::log, "log-file"),
                                     {Format::json, "json"},
                                     {Format::markdown, "markdown"},
                                     {Format::html, "html"},
                                     {Format::perfetto, "perfetto"},
                                     {Format::sarif, "sarif"},
                                     {Format::csv, "csv"},
                                     {Format::claims_csv, "claims-csv"},
                                     {Format::lines_csv, "lines-csv"},
                                     {Format::patch, "patch"}}) {
    if (const auto file = path(name)) options.files[format] = *file;
  }
  options.trace_path = path("output");
  options.suppressions_file = path("suppressions");
  options.lines = values.contains("lines");
  options.quiet = values.contains("quiet");
  options.verbose = values.contains("verbose");
  if (options.quiet && options.verbose)
    throw UsageError("--quiet and --verbose exclude each other");
  if (options.quiet && options.lines) throw UsageError("--quiet and --lines exclude each other");
  if (values.contains("user-code"))
    options.user_code = values["user-code"].as<std::vector<std::string>>();
  if (std::ranges::count(options.user_code, "") > 0)
    throw UsageError("--user-code takes a glob, not ''");
  options.fail_above = read_option(values, "fail-above", "a percentage", percentage_in);

  options.repeat = read_option(values, "repeat", "a number from 1 to 100", rounds_in);
  options.cold_cache = values.contains("cold-cache");
  options.count_work = values.contains("count-work");
  if (options.count_work && values.contains("no-cupti"))
    throw UsageError("--count-work and --no-cupti exclude each other");
  options.no_replay = values.contains("no-replay");
  options.in_place = values.contains("in-place");

  options.gate = read_option(values, "fail-on", "error, warning or unchecked", gate_in);
  if (const auto status =
          read_option(values, "error-exitcode", "a number from 1 to 255", exit_status_in))
    options.gate.emplace(options.gate.value_or(Gate{})).status = *status;

  constexpr std::string_view time = "a time, such as 30, 500ms or 2m";
  options.max_time = read_option(values, "max-time", time, time_in).value_or(options.max_time);
  options.recording = {
      .no_cupti = values.contains("no-cupti"),
      .every_kernel = values.contains("every-kernel"),
      .no_capture = values.contains("no-capture"),
      .is_quiet = options.quiet || options.suppressions_file || options.files.contains(Format::log),
      .delay = read_option(values, "delay", time, time_in),
      .duration = read_option(values, "duration", time, time_in),
      .capture_range = read_option(values, "capture-range", "cuda-profiler or nvtx:NAME", range_in),
      .size_limit =
          read_option(values, "max-trace-size", "a size of 1MB or more, such as 500MB", size_in)};
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  auto [flags, rest] = split_flags(arguments);
  const auto* command =
      rest.empty() ? commands.end() : std::ranges::find(commands, rest.front(), &Command::name);
  if (command != commands.end()) {
    options.action = command->action;
    rest.erase(rest.begin());
    options.operands = take_operands(rest, flags, command->action == Action::verify);
  }
  if (!rest.empty() && rest.front() == "--") rest.erase(rest.begin());
  options.operands.insert(options.operands.end(), rest.begin(), rest.end());

  const po::variables_map values = parse_flags(flags);
  if (values.contains("help")) return {.action = Action::help};
  if (values.contains("version")) return {.action = Action::version};
  const bool is_run = command == commands.end();
  options.race = options.action == Action::compare && values.contains("run");
  if (options.race) command = &racing;
  for (const auto& [name, given] : values) {
    if (!applies(name, options.action, options.race))
      throw UsageError(
          fmt::format("--{} does not apply to {}", name, is_run ? "a run" : command->name));
  }
  read_values(values, options);

  const std::size_t count = options.operands.size();
  if (is_run && count == 0) throw UsageError("no program to run");
  if (!is_run && (count < command->fewest_operands || count > command->most_operands)) {
    throw UsageError(fmt::format("{} takes {}", command->name, command->operands));
  }
  return options;
}

}  // namespace gputrace
