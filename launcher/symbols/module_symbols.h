// Function names and source lines of one executable or library, from libdw.
#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <string>
#include <vector>

#include "launcher/symbols/name.h"
#include "trace/reader.h"

namespace gputrace {

struct SourceLine {
  /// Mangled where the binary has it so.
  Name symbol;
  Name file;
  int line = 0;
};

class ModuleSymbols {
 public:
  /// A file that is missing, or has changed since it ran, has no symbols.
  explicit ModuleSymbols(const trace::ModuleFile& file);

  /// The function at `address` and those it was inlined into, innermost first. Never empty.
  [[nodiscard]] std::vector<SourceLine> lines_at(std::uint64_t address) const;
  [[nodiscard]] bool is_stale() const { return is_stale_; }

 private:
  template <class Value>
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    Value value;
  };

  void index_functions();
  void index_units();

  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
  bool is_stale_ = false;
  Dwarf_Addr bias_ = 0;
  // libdw's own look-ups scan all symbols, and need a .debug_aranges that clang does not write.
  std::vector<Range<const char*>> functions_;
  std::vector<Range<Dwarf_Die>> units_;
};

}  // namespace gputrace
