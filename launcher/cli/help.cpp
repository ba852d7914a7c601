#include "launcher/cli/help.h"

#include <boost/program_options/value_semantic.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "embedded/help.txt.h"
#include "launcher/support/words.h"

namespace gputrace {

std::string_view help_text() { return embedded::help_txt; }

boost::program_options::options_description options_under(std::string_view heading) {
  namespace po = boost::program_options;
  po::options_description options;
  std::istringstream lines{std::string(help_text())};
  bool is_wanted = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(':')) is_wanted = line.starts_with(heading);
    if (!is_wanted || !line.starts_with("  -")) continue;
    const std::size_t start = line.find("--") + 2;
    const std::size_t end = line.find(' ', start);
    std::string names = line.substr(start, end - start);
    if (line[3] != '-') names += {',', line[3]};
    if (!is_upper(line[end + 1])) {
      options.add_options()(names.c_str(), "");
    } else if (line.ends_with("may be repeated")) {
      options.add_options()(names.c_str(), po::value<std::vector<std::string>>());
    } else {
      options.add_options()(names.c_str(), po::value<std::string>());
    }
  }
  return options;
}

}  // namespace gputrace
