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
  std::unordered_map<trace::Id, const RawStack*> native;
  process.stacks.for_each([&](const trace::NativeFrames& stack) {
    RawStack frames;
    for (const trace::Frame& frame : stack.frames) {
      // The call itself lies just before its return address.
      frames.push_back(
          frames_.number_of({modules[frame.module],
                             {.address = frame.address - 1, .function_address = frame.function}}));
    }
    const auto& [kept, interned] = intern(frames);
    native[stack.id] = &kept;
    stacks.by_id[stack.id] = &interned;
  });
  process.python_stacks.for_each([&](const trace::PythonFrames& stack) {
    RawStack frames = native.contains(stack.native) ? *native[stack.native] : RawStack();
    for (const trace::PythonFrame& frame : stack.frames) {
      const Name file = process.text(frame.file);
      frames.push_back(frames_.number_of({.location = {.file = file,
                                                       .line = frame.line,
                                                       .function = process.text(frame.function),
                                                       .module = file,
                                                       .is_python = true}}));
    }
    stacks.by_id[stack.id] = &intern(frames).second;
  });
  return stacks;
}

std::vector<std::string> Symbolizer::stale_modules() const {
  std::vector<std::string> paths;
  for (const auto& [key, module] : modules_) {
    if (module->symbols && module->symbols->is_stale()) paths.push_back(module->file.path);
  }
  return paths;
}

const std::pair<const Symbolizer::RawStack, Stack>& Symbolizer::intern(const RawStack& frames) {
  const auto [entry, is_new] = stacks_.try_emplace(frames, Stack::Resolver());
  if (is_new) entry->second = Stack([this, kept = &entry->first] { return resolve(*kept); });
  return *entry;
}

std::vector<Location> Symbolizer::resolve(const RawStack& frames) const {
  std::vector<Location> locations;
  for (const std::uint32_t number : frames) {
    const auto& [module, raw] = frames_[number];
    if (module == nullptr) {
      locations.push_back(raw.is_python ? raw : Location{.address = raw.address});
      continue;
    }
    for (const SourceLine& line : module->lines_at(raw.address)) {
      locations.push_back({.file = line.file,
                           .line = line.line,
                           .function = line.symbol,
                           .module = module->path,
                           .address = raw.address,
                           .function_address = raw.function_address});
    }
  }
  return locations;
}

}  // namespace gputrace
