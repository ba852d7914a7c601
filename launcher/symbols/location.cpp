#include "launcher/symbols/location.h"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "trace/library_code.h"

namespace gputrace {

std::string Location::key() const {
  return line > 0 ? fmt::format("{}:{}:{}", *file, line, *function)
                  : fmt::format("{}+{}", module.empty() ? *function : *module, address);
}

bool Location::is_same_line(const Location& other) const {
  if (line != other.line) return false;
  return line > 0 ? file == other.file && function == other.function
                  : address == other.address && module == other.module;
}

std::string Location::label() const {
  if (line > 0) return fmt::format("{}:{}", trace::base_name(*file), line);
  if (module.empty()) return function.empty() ? "unknown place" : *function;
  if (!function.empty()) {
    return fmt::format("{}+{:#x}", function->substr(0, function->find('(', 1)),
                       address - function_address);
  }
  return fmt::format("{}+{:#x}", trace::base_name(*module), address);
}

std::string Location::short_function() const {
  std::string name;
  int depth = 0;
  for (const char c : *function) {
    if (c == '(' && depth == 0 && !name.empty() && name.back() != ':' && name.back() != ' ') break;
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) name += c;
    if (c == '>' || c == ')') --depth;
  }
  return name.substr(name.find_last_of(": ") + 1);
}

bool Location::in_same_function(const Location& other) const {
  return module == other.module && function == other.function &&
         (!function.empty() || function_address == other.function_address);
}

std::string demangle(const std::string& symbol) {
  // Without the test, a C function named `f` would be read as the type `float`.
  return symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
}

}  // namespace gputrace
