#include "launcher/cli/options.h"

#include <boost/program_options.hpp>
#include <sstream>

namespace gputrace {
namespace {

namespace po = boost::program_options;

po::options_description described_options() {
  po::options_description options("Options", 100);
  auto add = options.add_options();
  add("json", po::value<std::string>()->value_name("FILE"), "also write the report as JSON");
  add("no-cupti", "check ordering only, without GPU times");
  add("no-capture", "do not read the program's output for the times that it prints");
  add("help,h", "show this help");
  add("version", "show the version");
  return options;
}

struct Split {
  std::vector<std::string> flags;
  std::vector<std::string> rest;
};

/// Splits at the first argument that is neither an option nor an option's value.
Split split_flags(const std::vector<std::string>& arguments) {
  const po::options_description described = described_options();
  auto next = arguments.begin();
  while (next != arguments.end() && next->starts_with('-') && *next != "--" && *next != "-") {
    const auto* const option =
        next->starts_with("--") ? described.find_nothrow(next->substr(2), false) : nullptr;
    ++next;
    if (option == nullptr || option->semantic()->min_tokens() == 0) continue;
    if (next == arguments.end() || next->starts_with("--")) {
      throw UsageError("--" + option->long_name() + " needs a value");
    }
    ++next;
  }
  return {{arguments.begin(), next}, {next, arguments.end()}};
}

po::variables_map parse_flags(const std::vector<std::string>& flags) {
  // An abbreviation that works today would be broken by tomorrow's option.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  const po::options_description described = described_options();
  po::variables_map values;
  try {
    po::store(po::command_line_parser(flags).options(described).style(style).run(), values);
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
  return values;
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  auto [flags, rest] = split_flags(arguments);
  if (!rest.empty() && (rest.front() == "report" || rest.front() == "clocks")) {
    // Options may stand on either side of the folder.
    options.action = rest.front() == "report" ? Options::Action::report : Options::Action::clocks;
    for (rest.erase(rest.begin()); !rest.empty() && rest.front() != "--";) {
      Split more = split_flags(rest);
      flags.insert(flags.end(), more.flags.begin(), more.flags.end());
      rest = std::move(more.rest);
      if (!more.flags.empty()) continue;
      options.operands.push_back(rest.front());
      rest.erase(rest.begin());
    }
  }
  if (!rest.empty() && rest.front() == "--") rest.erase(rest.begin());
  options.operands.insert(options.operands.end(), rest.begin(), rest.end());

  const po::variables_map values = parse_flags(flags);
  if (values.contains("help")) return {.action = Options::Action::help};
  if (values.contains("version")) return {.action = Options::Action::version};
  if (values.contains("json")) options.json_file = values["json"].as<std::string>();
  options.no_cupti = values.contains("no-cupti");
  options.no_capture = values.contains("no-capture");

  if (options.action == Options::Action::run) {
    if (options.operands.empty()) throw UsageError("no program to run");
  } else if (options.action == Options::Action::clocks) {
    if (!options.operands.empty()) throw UsageError("clocks takes no arguments");
  } else if (options.operands.size() != 1) {
    throw UsageError("report takes one trace folder");
  } else if (options.no_cupti || options.no_capture) {
    throw UsageError("--no-cupti and --no-capture apply to a run, not to a report");
  }
  return options;
}

std::string help_text() {
  std::ostringstream text;
  text
      << "Usage: gputrace [options] [--] program [args]\n"
         "       gputrace report [options] DIR\n"
         "       gputrace clocks [--json FILE]\n\n"
         "Runs a GPU program and says whether the timings that it takes are true. The report goes\n"
         "to stderr, and the exit status is the program's. `report` reads the folder left by a "
         "run\n"
         "with LD_PRELOAD=libinterpose.so.\n\n"
      << described_options();
  return text.str();
}

}  // namespace gputrace
