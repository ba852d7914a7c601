#include <fmt/format.h>
#include <unistd.h>

#include "launcher/cli/commands.h"
#include "launcher/cli/console.h"
#include "launcher/support/descriptor.h"
#include "trace/build.h"

namespace gputrace {
namespace {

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
      return run_command(options);
    case Options::Action::verify:
      return verify_command(options);
    case Options::Action::report:
      return {report_command(options)};
    case Options::Action::compare:
      return {compare_command(options)};
    case Options::Action::clocks:
      return {clocks_command(options)};
    case Options::Action::explain:
      return {explain_command(options)};
    case Options::Action::doctor:
      return {doctor_command()};
    case Options::Action::help:
      write_all(STDOUT_FILENO, help_text());
      break;
    case Options::Action::version:
      write_all(STDOUT_FILENO, fmt::format("gputrace {}\n", trace::version));
      break;
  }
  return {};
} catch (const UsageError& error) {
  tell(error.what());
  return {.status = usage_status};
} catch (const CannotStart& error) {
  tell(error.what());
  return {.status = error.status};
} catch (const std::exception& error) {
  tell(error.what());
  return {.status = own_failure_status};
}

}  // namespace
}  // namespace gputrace

int main(int argc, char** argv) {
  gputrace::reserve_standard_descriptors();
  gputrace::end_like(gputrace::act({argv + 1, argv + argc}));
}
