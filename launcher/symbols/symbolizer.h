// Owns the stacks of a whole run. Equal stacks of different threads and processes are one object.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "launcher/symbols/stack.h"
#include "trace/reader.h"

namespace gputrace {

/// A process's stacks by id. Id zero is an empty stack.
using Stacks = std::unordered_map<trace::Id, const Stack*>;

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

  const Stack* intern(const std::vector<Address>& addresses);
  static std::vector<Location> resolve(const std::vector<Address>& addresses);

  std::map<std::pair<std::string, std::int64_t>, std::unique_ptr<Module>> modules_;
  std::map<std::vector<Address>, std::unique_ptr<Stack>> stacks_;
};

}  // namespace gputrace
