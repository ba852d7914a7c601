#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "launcher/cli/commands.h"
#include "launcher/cli/console.h"
#include "launcher/cli/help.h"
#include "launcher/support/descriptor.h"
#include "launcher/support/spill.h"
#include "trace/build.h"

// Lets every large array spill to a temporary file. Sanitizers need their own allocator.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void* operator new(std::size_t size) {
  void* memory = gputrace::spill::allocate(size);
  if (memory == nullptr) memory = std::malloc(std::max<std::size_t>(size, 1));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  if (!gputrace::spill::release(memory)) std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
#endif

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
      return options.race ? race_command(options) : Ending{compare_command(options)};
    case Options::Action::clocks:
      return {clocks_command(options)};
    case Options::Action::explain:
      return {explain_command(options)};
    case Options::Action::doctor:
      return {doctor_command()};
    case Options::Action::help:
      print(help_text());
      break;
    case Options::Action::version:
      print(fmt::format("gputrace {}\n", trace::version));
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
