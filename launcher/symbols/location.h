// A place in the program.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "launcher/symbols/name.h"

namespace gputrace {

/// Whose code a frame is.
enum class Role : std::uint8_t {
  /// The system's, the compiler's or a vendor's library, or Python's own.
  system,
  /// The CUDA runtime, which may be linked into the user's executable.
  cuda_runtime,
  /// An installed Python package, such as a framework.
  package,
  harness,
  user,
};

/// Unknown parts are empty or zero.
struct Location {
  Name file;
  int line = 0;
  Name function;
  /// The executable, library or Python file, and the offset in it of the call and of its function.
  Name module;
  std::uint64_t address = 0;
  std::uint64_t function_address = 0;
  bool is_python = false;
  Role role = Role::system;

  [[nodiscard]] bool is_user_code() const { return role == Role::user; }
  [[nodiscard]] bool is_cuda_runtime() const { return role == Role::cuda_runtime; }

  [[nodiscard]] auto fields() const {
    return std::tuple(file.id(), line, function.id(), module.id(), address, function_address,
                      is_python, role);
  }
  /// Equal for one line of source, however many times the compiler has copied it.
  [[nodiscard]] std::string key() const;
  /// Whether their keys are equal.
  [[nodiscard]] bool is_same_line(const Location& other) const;
  /// "bench.cu:42", or else "main+0x1c", or else "bench+0x51c2".
  [[nodiscard]] std::string label() const;
  /// The function without its scope, template arguments and parameters.
  [[nodiscard]] std::string short_function() const;
  [[nodiscard]] bool in_same_function(const Location& other) const;
};

std::string demangle(const std::string& symbol);

}  // namespace gputrace
