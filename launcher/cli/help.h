// help.txt is the help, and the one list of the options. The manual page and the completion are
// made from it too.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <string_view>

namespace gputrace {

std::string_view help_text();

/// The options under a heading of the help, such as "Recording", or all if none is given.
boost::program_options::options_description options_under(std::string_view heading = {});

}  // namespace gputrace
