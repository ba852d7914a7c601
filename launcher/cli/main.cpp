#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "launcher/cli/options.h"
#include "launcher/cli/output_file.h"
#include "launcher/clocks/presentation.h"
#include "launcher/report/analysis.h"
#include "launcher/report/json.h"
#include "launcher/report/terminal.h"
#include "launcher/report/text.h"
#include "launcher/run/descriptor.h"
#include "launcher/run/monitor.h"
#include "launcher/run/preload.h"
#include "launcher/run/program.h"
#include "launcher/run/scratch_folder.h"
#include "trace/build.h"
#include "trace/environment.h"

namespace gputrace {
namespace {

constexpr int usage_status = 2;
/// As for env and timeout: the wrapper itself failed.
constexpr int own_failure_status = 125;

void complain(std::string_view message) {
  write_all(STDERR_FILENO, fmt::format("gputrace: {}\n", printable(message)));
}

bool wants_colour(int descriptor) {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

/// The places that a report goes to.
class Outputs {
 public:
  explicit Outputs(const Options& options) {
    if (options.json_file) json_.emplace(*options.json_file);
  }

  void write(const Report& report) {
    // A reader that has gone must not cost the other outputs, or the program's exit status.
    std::signal(SIGPIPE, SIG_IGN);
    write_all(STDERR_FILENO, terminal_report(report, wants_colour(STDERR_FILENO)));
    if (json_) json_->write(json_report(report));
  }

 private:
  std::optional<OutputFile> json_;
};

Ending run(const Options& options) {
  Outputs outputs(options);
  const ScratchFolder folder;
  prepare_environment(folder.path(), options.no_cupti);
  const Monitor monitor(folder.path());
  Capture capture(folder.path());
  const Ending ending =
      run_program(options.operands, options.no_capture ? Redirections() : capture.start());
  capture.finish();
  if (ending.signal != 0 && ending.signal != SIGPIPE) {
    complain(fmt::format("the program was ended by signal {} ({})", ending.signal,
                         strsignal(ending.signal)));
  }
  try {
    outputs.write(analyse_folder(folder.path()));
  } catch (const std::exception& error) {
    complain(error.what());
    if (ending.signal == 0 && ending.status == 0) return {.status = own_failure_status};
  }
  return ending;
}

Report read_report(const std::filesystem::path& folder) {
  try {
    if (trace::raw_files_in(folder).empty() && !exists(folder / environment::loaded_marker)) {
      throw UsageError(folder.string() + " holds no gputrace files");
    }
    return analyse_folder(folder);
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

void survey_clocks(const Options& options) {
  std::optional<OutputFile> json;
  if (options.json_file) json.emplace(*options.json_file);
  clocks::Survey survey;
  clocks::survey_host(survey);
  clocks::survey_cuda(survey);
  clocks::survey_opencl(survey);
  write_all(STDOUT_FILENO, clocks::terminal_survey(survey, wants_colour(STDOUT_FILENO)));
  if (json) json->write(clocks::json_survey(survey));
}

Options read_options(const std::vector<std::string>& arguments) {
  try {
    return parse_options(arguments);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}; see gputrace --help", error.what()));
  }
}

Ending act(const std::vector<std::string>& arguments) try {
  const Options options = read_options(arguments);
  switch (options.action) {
    case Options::Action::run:
      return run(options);
    case Options::Action::report:
      Outputs(options).write(read_report(options.operands.front()));
      break;
    case Options::Action::clocks:
      survey_clocks(options);
      break;
    case Options::Action::help:
      write_all(STDOUT_FILENO, help_text());
      break;
    case Options::Action::version:
      write_all(STDOUT_FILENO, fmt::format("gputrace {}\n", trace::version));
      break;
  }
  return {};
} catch (const UsageError& error) {
  complain(error.what());
  return {.status = usage_status};
} catch (const CannotStart& error) {
  complain(error.what());
  return {.status = error.status};
} catch (const std::exception& error) {
  complain(error.what());
  return {.status = own_failure_status};
}

}  // namespace
}  // namespace gputrace

int main(int argc, char** argv) {
  gputrace::reserve_standard_descriptors();
  gputrace::end_like(gputrace::act({argv + 1, argv + argc}));
}
