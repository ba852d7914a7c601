#include "launcher/symbols/symbolizer.h"

#include <cstdlib>
#include <ranges>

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
  std::unordered_map<trace::Id, std::uint32_t> native;
  process.stacks.for_each([&](const trace::NativeFrames& stack) {
    std::vector<std::uint32_t> frames;
    frames.reserve(stack.frames.size());
    for (const trace::Frame& frame : stack.frames) {
      // The call itself lies just before its return address.
      frames.push_back(
          frames_.number_of({modules[frame.module],
                             {.address = frame.address - 1, .function_address = frame.function}}));
    }
    stacks.by_id[stack.id] = &stack_of(native[stack.id] = path_of(frames));
  });
  process.python_stacks.for_each([&](const trace::PythonFrames& stack) {
    auto frames = frames_of(native.contains(stack.native) ? native[stack.native] : Path::none);
    for (const trace::PythonFrame& frame : stack.frames) {
      const Name file = process.text(frame.file);
      frames.push_back(frames_.number_of({.location = {.file = file,
                                                       .line = frame.line,
                                                       .function = process.text(frame.function),
                                                       .module = file,
                                                       .is_python = true}}));
    }
    stacks.by_id[stack.id] = &stack_of(path_of(frames));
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

std::vector<std::uint32_t> Symbolizer::frames_of(std::uint32_t path) const {
  std::vector<std::uint32_t> frames;
  for (; path != Path::none; path = paths_[path].caller) frames.push_back(paths_[path].frame);
  return frames;
}

std::uint32_t Symbolizer::path_of(const std::vector<std::uint32_t>& frames) {
  std::uint32_t path = Path::none;
  for (const std::uint32_t frame : std::views::reverse(frames))
    path = paths_.number_of({frame, path});
  return path;
}

const Stack& Symbolizer::stack_of(std::uint32_t path) {
  const std::size_t position = path == Path::none ? 0 : std::size_t{path} + 1;
  if (position >= stack_numbers_.size()) stack_numbers_.resize(position + 1);
  std::uint32_t& number = stack_numbers_[position];
  if (number == 0) {
    stacks_.emplace_back([this, path] { return resolve(path); });
    number = static_cast<std::uint32_t>(stacks_.size());
  }
  return stacks_[number - 1];
}

std::vector<Location> Symbolizer::resolve(std::uint32_t path) const {
  std::vector<Location> locations;
  for (const std::uint32_t number : frames_of(path)) {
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
