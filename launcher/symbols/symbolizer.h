// Owns the stacks of a whole run. Equal stacks of different threads and processes are one object.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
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
  /// A return address, which has only its offsets, or a line of Python, which has no module.
  struct RawFrame {
    Module* module = nullptr;
    Location location;

    [[nodiscard]] std::pair<const Module*, decltype(location.fields())> identity() const {
      return {module, location.fields()};
    }
  };
  using RawStack = std::vector<std::uint32_t>;

  const std::pair<const RawStack, Stack>& intern(const RawStack& frames);
  [[nodiscard]] std::vector<Location> resolve(const RawStack& frames) const;

  std::map<std::pair<std::string, std::int64_t>, std::unique_ptr<Module>> modules_;
  Numbering<RawFrame> frames_;
  std::map<RawStack, Stack> stacks_;
};

}  // namespace gputrace
