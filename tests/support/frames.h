// Hand-built frames of a Python program.
#pragma once

#include <string>

#include "launcher/symbols/location.h"

namespace gputrace::test {

inline Location native(const std::string& function,
                       const std::string& module = "/env/site-packages/torch/lib/libtorch.so") {
  return {.function = function, .module = module};
}

inline Location python(const std::string& file, int line, const std::string& function = "f") {
  return {.file = file, .line = line, .function = function, .module = file, .is_python = true};
}

}  // namespace gputrace::test
