#include "launcher/symbols/symbolizer.h"

#include <cstdlib>

#include "launcher/symbols/module_symbols.h"

namespace gputrace {

struct Symbolizer::Module {
  trace::ModuleFile file;
  Name path = file.path;
  std::unique_ptr<ModuleSymbols> symbols;
  std::unordered_map<std::uint64_t, std::vector<SourceLine>> lines;

  const std::vector<SourceLine>& lines_at(std::uint64_t address) {
    if (!symbols) symbols = std::make_unique<ModuleSymbols>(file);
    auto& found = lines[address];
    if (found.empty()) found = symbols->lines_at(address);
    return found;
  }
};

Symbolizer::Symbolizer() {
  // Ubuntu sets this, and libdw would then ask a server about every library.
  unsetenv("DEBUGINFOD_URLS");
}

Symbolizer::~Symbolizer() = default;

Stacks Symbolizer::stacks_of(const trace::Process& process) {
  std::unordered_map<trace::Id, Module*> modules;
  for (const auto& [id, file] : process.modules) {
    auto& module = modules_[{file.path, file.modified_ns}];
    if (!module) module = std::make_unique<Module>(Module{.file = file});
    modules[id] = module.get();
  }
  Stacks stacks;
  std::unordered_map<trace::Id, std::vector<Address>> native;
  for (const auto& [id, frames] : process.stacks) {
    std::vector<Address>& addresses = native[id];
    for (const trace::Frame& frame : frames) {
      // The call itself lies just before its return address.
      addresses.push_back({modules[frame.module], frame.address - 1, frame.function});
    }
    stacks.by_id[id] = intern({addresses, {}});
  }
  for (const auto& [id, stack] : process.python_stacks) {
    Frames frames{native[stack.native], {}};
    for (const trace::PythonFrame& frame : stack.frames) {
      frames.second.push_back({process.text(frame.file), process.text(frame.function), frame.line});
    }
    stacks.by_id[id] = intern(frames);
  }
  return stacks;
}

std::vector<std::string> Symbolizer::stale_modules() const {
  std::vector<std::string> paths;
  for (const auto& [key, module] : modules_) {
    if (module->symbols && module->symbols->is_stale()) paths.push_back(module->file.path);
  }
  return paths;
}

const Stack* Symbolizer::intern(const Frames& frames) {
  auto& [key, stack] = *stacks_.try_emplace(frames).first;
  if (!stack) stack = std::make_unique<Stack>([stored = &key] { return resolve(*stored); });
  return stack.get();
}

std::vector<Location> Symbolizer::resolve(const Frames& frames) {
  std::vector<Location> locations;
  for (const auto& [module, address, function] : frames.first) {
    if (module == nullptr) {
      locations.push_back({.address = address});
      continue;
    }
    for (const SourceLine& line : module->lines_at(address)) {
      locations.push_back({.file = line.file,
                           .line = line.line,
                           .function = line.symbol,
                           .module = module->path,
                           .address = address,
                           .function_address = function});
    }
  }
  for (const auto& [file, function, line] : frames.second) {
    locations.push_back(
        {.file = file, .line = line, .function = function, .module = file, .is_python = true});
  }
  return locations;
}

}  // namespace gputrace
