// Sets up the environment in which programs load the interposer.
#pragma once

#include <filesystem>

namespace gputrace {

/// Changes gputrace's own environment, which the program inherits. Throws if the library is
/// missing.
void prepare_environment(const std::filesystem::path& trace_folder, bool no_cupti);

}  // namespace gputrace
