#include "launcher/cli/options.h"

#include "tests/support/catch.h"

namespace gputrace {
namespace {

using Strings = std::vector<std::string>;

TEST_CASE("everything from the program's name on is the program's") {
  const Options options = parse_options({"--json", "out", "app", "--no-cupti", "--", "", "report"});
  CHECK(options.files.at(Format::json) == "out");
  CHECK_FALSE(options.recording.no_cupti);
  CHECK(options.operands == Strings{"app", "--no-cupti", "--", "", "report"});
}

TEST_CASE("short options may be clustered, with the value joined or apart") {
  const Options options = parse_options(GENERATE(
      Strings{"-qo", "demo", "app"}, Strings{"-qodemo", "app"}, Strings{"-odemo", "-q", "app"}));
  CHECK(options.operands == Strings{"app"});
  CHECK(parse_options({"-ho", "demo", "report"}).action == Options::Action::help);
}

TEST_CASE("-- runs a program that is named like a command or an option") {
  CHECK(parse_options({"--", "report"}).action == Options::Action::run);
  CHECK(parse_options({"--no-cupti", "--", "--help"}).operands == Strings{"--help"});
}

TEST_CASE("report takes options on either side of its folder") {
  const Options options = parse_options(GENERATE(Strings{"report", "--json=out", "dir"},
                                                 Strings{"report", "dir", "--json", "out"},
                                                 Strings{"--json", "out", "report", "--", "dir"}));
  CHECK(options.action == Options::Action::report);
  CHECK(options.files.at(Format::json) == "out");
  CHECK(options.operands == Strings{"dir"});
}

}  // namespace
}  // namespace gputrace
