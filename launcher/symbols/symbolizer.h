// Owns the stacks of a whole run. Equal stacks of different threads and processes are one object.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "launcher/symbols/stack.h"
#include "trace/reader.h"

namespace gputrace {

class Symbolizer {
 public:
  Symbolizer();
  ~Symbolizer();
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;

  Stacks stacks_of(const trace::Process& process);
  /// Files whose symbols were wanted, but which have changed or gone since they ran.
  [[nodiscard]] std::vector<std::string> stale_modules() const;

 private:
  struct Module;
  struct Address {
    Module* module;
    std::uint64_t address;
    std::uint64_t function;
    auto operator<=>(const Address&) const = default;
  };

  struct PythonLine {
    Name file;
    Name function;
    int line;

    [[nodiscard]] auto key() const { return std::tuple(line, file.id(), function.id()); }
    auto operator<=>(const PythonLine& other) const { return key() <=> other.key(); }
  };
  using Frames = std::pair<std::vector<Address>, std::vector<PythonLine>>;

  const Stack* intern(const Frames& frames);
  static std::vector<Location> resolve(const Frames& frames);

  std::map<std::pair<std::string, std::int64_t>, std::unique_ptr<Module>> modules_;
  std::map<Frames, std::unique_ptr<Stack>> stacks_;
};

}  // namespace gputrace
