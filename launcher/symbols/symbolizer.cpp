#include "launcher/symbols/symbolizer.h"

#include <cstdlib>
#include <optional>

#include "launcher/symbols/module_symbols.h"
#include "launcher/symbols/user_code.h"

namespace gputrace {

struct Symbolizer::Module {
  trace::ModuleFile file;
  std::optional<ModuleSymbols> symbols;
  std::unordered_map<std::uint64_t, std::vector<SourceLine>> lines;

  const std::vector<SourceLine>& lines_at(std::uint64_t address) {
    if (!symbols) symbols.emplace(file);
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
  Stacks stacks{{0, intern({})}};
  for (const auto& [id, frames] : process.stacks) {
    std::vector<Address> addresses;
    for (const trace::Frame& frame : frames) {
      // The call itself lies just before its return address.
      addresses.push_back({modules[frame.module], frame.address - 1, frame.function});
    }
    stacks[id] = intern(addresses);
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

const Stack* Symbolizer::intern(const std::vector<Address>& addresses) {
  auto& [key, stack] = *stacks_.try_emplace(addresses).first;
  if (!stack) stack = std::make_unique<Stack>([stored = &key] { return resolve(*stored); });
  return stack.get();
}

std::vector<Location> Symbolizer::resolve(const std::vector<Address>& addresses) {
  std::vector<Location> frames;
  for (const auto& [module, address, function] : addresses) {
    if (module == nullptr) {
      frames.push_back({.address = address});
      continue;
    }
    for (const SourceLine& line : module->lines_at(address)) {
      frames.push_back({.file = line.file,
                        .line = line.line,
                        .function = line.symbol,
                        .module = module->file.path,
                        .address = address,
                        .function_address = function});
    }
  }
  classify_frames(frames);
  return frames;
}

}  // namespace gputrace
