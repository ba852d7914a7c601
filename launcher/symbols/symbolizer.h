// Owns the stacks of a whole run. Equal stacks of different threads and processes are one object.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "launcher/support/arena.h"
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
  /// A frame and its callers. Stacks share their outer frames, so they are kept as a tree.
  struct Path {
    static constexpr std::uint32_t none = UINT32_MAX;
    std::uint32_t frame = 0;
    std::uint32_t caller = none;

    [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> identity() const {
      return {frame, caller};
    }
  };

  /// The numbers of the frames, innermost first.
  [[nodiscard]] std::vector<std::uint32_t> frames_of(std::uint32_t path) const;
  std::uint32_t path_of(const std::vector<std::uint32_t>& frames);
  const Stack& stack_of(std::uint32_t path);
  [[nodiscard]] std::vector<Location> resolve(std::uint32_t path) const;

  std::map<std::pair<std::string, std::int64_t>, std::unique_ptr<Module>> modules_;
  Numbering<RawFrame> frames_;
  Numbering<Path> paths_;
  Arena arena_;
  std::pmr::deque<Stack> stacks_{&arena_};
  /// For each path, one more than the position of its stack, or zero. The empty path comes first.
  std::vector<std::uint32_t> stack_numbers_;
};

}  // namespace gputrace
