#include "launcher/symbols/module_symbols.h"

#include <dwarf.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "trace/library_code.h"

namespace gputrace {
namespace {

template <class Range>
const Range* range_at(const std::vector<Range>& ranges, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(ranges, address, {}, &Range::begin);
  return after != ranges.begin() && address < std::prev(after)->end ? &*std::prev(after) : nullptr;
}

std::string text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* const text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

std::string symbol_of(Dwarf_Die& function) {
  const std::string symbol = text_of(function, DW_AT_linkage_name);
  return symbol.empty() ? text_of(function, DW_AT_name) : symbol;
}

std::string full_path(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  return (std::filesystem::path(text_of(unit, DW_AT_comp_dir)) / file).lexically_normal();
}

/// Appends the functions under `parent` that hold `address`, outermost first. A lambda or a local
/// class is nested in a function whose own code lies elsewhere, so every branch is searched.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die entry;
  for (int end = dwarf_child(&parent, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
        dwarf_haspc(&entry, address) > 0) {
      functions.push_back(entry);
      find_functions(entry, address, functions);
      return true;
    }
    if (find_functions(entry, address, functions)) return true;
  }
  return false;
}

}  // namespace

ModuleSymbols::ModuleSymbols(const trace::ModuleFile& file) {
  struct stat status{};
  if (stat(file.path.c_str(), &status) != 0 ||
      status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec != file.modified_ns) {
    is_stale_ = file.modified_ns != 0;
    return;
  }
  static constexpr Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                                            .find_debuginfo = dwfl_standard_find_debuginfo,
                                            .section_address = dwfl_offline_section_address};
  session_.reset(dwfl_begin(&callbacks));
  module_ = dwfl_report_elf(session_.get(), "", file.path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ == nullptr) return;
  index_functions();
  // Every stack ends in the C library, whose lines are never shown and take long to unpack.
  if (!trace::is_c_library(file.path)) index_units();
}

void ModuleSymbols::index_functions() {
  const int count = dwfl_module_getsymtab(module_);
  for (int i = 0; i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* const name =
        dwfl_module_getsym_info(module_, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
      functions_.push_back({address, address + symbol.st_size, name});
    }
  }
  std::ranges::sort(functions_, {}, &Range<const char*>::begin);
}

void ModuleSymbols::index_units() {
  for (Dwarf_Die* unit = dwfl_module_nextcu(module_, nullptr, &bias_); unit != nullptr;
       unit = dwfl_module_nextcu(module_, unit, &bias_)) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = dwarf_ranges(unit, 0, &base, &begin, &end); next > 0;
         next = dwarf_ranges(unit, next, &base, &begin, &end)) {
      // The linker leaves the code that it discarded at address zero.
      if (begin > 1) units_.push_back({begin + bias_, end + bias_, *unit});
    }
  }
  std::ranges::sort(units_, {}, &Range<Dwarf_Die>::begin);
}

std::vector<SourceLine> ModuleSymbols::lines_at(std::uint64_t address) const {
  std::vector<SourceLine> lines(1);
  if (const auto* const range = range_at(units_, address)) {
    Dwarf_Die unit = range->value;
    if (Dwarf_Line* const line = dwarf_getsrc_die(&unit, address - bias_)) {
      lines.back().file = full_path(unit, dwarf_linesrc(line, nullptr, nullptr));
      dwarf_lineno(line, &lines.back().line);
    }
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit, &files, nullptr);
    std::vector<Dwarf_Die> functions;
    find_functions(unit, address - bias_, functions);
    for (; !functions.empty(); functions.pop_back()) {
      Dwarf_Die& function = functions.back();
      lines.back().symbol = symbol_of(function);
      if (dwarf_tag(&function) != DW_TAG_inlined_subroutine) break;
      const char* const file =
          dwarf_filesrc(files, number_of(function, DW_AT_call_file), nullptr, nullptr);
      lines.push_back({.file = full_path(unit, file),
                       .line = static_cast<int>(number_of(function, DW_AT_call_line))});
    }
  }
  if (const auto* const function = range_at(functions_, address);
      function != nullptr && lines.back().symbol.empty()) {
    // The compiler's copies and parts of a function are named like `main.cold`.
    const std::string_view name = function->value;
    lines.back().symbol = name.substr(0, name.find('.'));
  }
  return lines;
}

}  // namespace gputrace
