#include "libinterpose/loader/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>
#include <utility>

#include "libinterpose/cublas/products.h"
#include "libinterpose/cuda/routing.h"
#include "libinterpose/export.h"
#include "libinterpose/loader/hooks.h"
#include "libinterpose/loader/modules.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/opencl/routing.h"
#include "trace/library_code.h"

namespace gputrace::interpose {
namespace {

/// The threads that are opening a library with RTLD_DEEPBIND, and whether this is one.
std::atomic<int> deep_loads = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_loading_deeply = false;

/// What a dynamic section says of symbols and relocations.
struct Tables {
  const Elf64_Sym* symbols = nullptr;
  const char* names = nullptr;
  /// Zero unless there is a DT_HASH table.
  std::size_t symbol_count = 0;
  std::span<const Elf64_Rela> calls;
  std::span<const Elf64_Rela> addresses;
};

Tables tables_of(const link_map& module) {
  std::array<Elf64_Xword, DT_NUM> values{};
  std::size_t relative = 0;
  for (const Elf64_Dyn* entry = module.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) values[static_cast<std::size_t>(entry->d_tag)] = entry->d_un.d_val;
    if (entry->d_tag == DT_RELACOUNT) relative = entry->d_un.d_val;
  }
  // The loader adds the load address to these, unless the section is read-only.
  const auto address = [&](std::size_t tag) {
    return values[tag] < module.l_addr ? values[tag] + module.l_addr : values[tag];
  };
  const auto relocations = [&](std::size_t start, std::size_t size) {
    return std::span(reinterpret_cast<const Elf64_Rela*>(address(start)),
                     values[size] / sizeof(Elf64_Rela));
  };
  const std::span addresses = relocations(DT_RELA, DT_RELASZ);
  return {reinterpret_cast<const Elf64_Sym*>(address(DT_SYMTAB)),
          reinterpret_cast<const char*>(address(DT_STRTAB)),
          values[DT_HASH] != 0 ? reinterpret_cast<const Elf64_Word*>(address(DT_HASH))[1] : 0,
          relocations(DT_JMPREL, DT_PLTRELSZ),
          addresses.subspan(std::min(relative, addresses.size()))};
}

/// This library's function of that name, or null.
void* own_export(std::string_view name) {
  const link_map& self = *module_at(reinterpret_cast<std::uintptr_t>(&own_export));
  const Tables own = tables_of(self);
  for (const Elf64_Sym& symbol : std::span(own.symbols, own.symbol_count)) {
    if (symbol.st_shndx != SHN_UNDEF && own.names + symbol.st_name == name)
      return reinterpret_cast<void*>(self.l_addr + symbol.st_value);
  }
  return nullptr;
}

/// Handles the first call through a lazily bound slot, and resolves it as the loader would.
void* bind_late(Hook& hook) {
  const KeepDlerror kept;
  const char* const name = hook.name.data();
  auto* const slot = static_cast<void**>(const_cast<void*>(hook.subject));
  void* found = dlsym_as(static_cast<void*>(slot), RTLD_DEFAULT, name);
  // An executable that is not position-independent offers its own stub as a function's address.
  Dl_info place{};
  if (void* symbol = nullptr; dladdr1(found, &place, &symbol, RTLD_DL_SYMENT) != 0 &&
                              symbol != nullptr &&
                              static_cast<const Elf64_Sym*>(symbol)->st_shndx == SHN_UNDEF) {
    found = dlsym_as(found, RTLD_NEXT, name);
  }
  if (found == nullptr) return hook.target;  // The loader reports it, as it would have.
  void* const chosen = hook_for(name, found);
  std::atomic_ref(*slot).store(chosen);
  return chosen;
}

bool store(const dl_phdr_info& module, void** slot, void* value) {
  const auto page_size = static_cast<Elf64_Addr>(getpagesize());
  const auto address = reinterpret_cast<Elf64_Addr>(slot);
  const auto page_of = [&](Elf64_Addr at) { return at & ~(page_size - 1); };
  bool is_data = false;
  bool is_protected = false;
  for (const Elf64_Phdr& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    const Elf64_Addr start = module.dlpi_addr + segment.p_vaddr;
    const Elf64_Addr end = start + segment.p_memsz;
    if (segment.p_type == PT_LOAD && address >= start && address < end)
      is_data = (segment.p_flags & PF_W) != 0;
    if (segment.p_type == PT_GNU_RELRO)
      is_protected = address >= page_of(start) && address < page_of(end);
  }
  auto* const page = reinterpret_cast<void*>(page_of(address));
  if (!is_data || (is_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0))
    return false;
  std::atomic_ref(*slot).store(value);
  if (is_protected) mprotect(page, page_size, PROT_READ);
  return true;
}

void hook_import(const dl_phdr_info& module, const link_map& map, const Tables& tables,
                 const Elf64_Rela& relocation) {
  const auto type = ELF64_R_TYPE(relocation.r_info);
  const bool is_call = type == machine::call_relocation;
  if (!is_call && type != machine::address_relocation && type != machine::data_relocation) return;
  const Elf64_Sym& symbol = tables.symbols[ELF64_R_SYM(relocation.r_info)];
  const bool is_import = symbol.st_shndx == SHN_UNDEF;
  const Elf64_Addr address = map.l_addr + relocation.r_offset;
  if ((!is_import && !is_call) || relocation.r_addend != 0 || address % alignof(void*) != 0) return;
  const char* const text = tables.names + symbol.st_name;
  const bool may_bind_to_libc = is_import && deep_loads > 0;
  if (*text != 'c' && !may_bind_to_libc) return;
  const std::string_view name = text;
  if (!is_api_name(name) && (!may_bind_to_libc || own_export(name) == nullptr)) return;

  auto* const slot = reinterpret_cast<void**>(address);
  void* const bound = std::atomic_ref(*slot).load();
  // Until its first call, a lazy slot leads to the library's own stub for asking the loader.
  const auto bound_at = reinterpret_cast<std::uintptr_t>(bound);
  const bool is_lazy =
      is_call && module_at(bound_at) == &map && bound_at != map.l_addr + symbol.st_value;
  void* const hook = is_lazy ? passing_hook(bind_late, name, bound, static_cast<void*>(slot))
                             : hook_for(name, bound);
  if (hook != bound && !store(module, slot, hook)) note_not_hooked(name);
}

struct Pass {
  std::size_t modules_to_skip = 0;
  bool is_complete = true;
};

int hook_module(dl_phdr_info* module, std::size_t /*size*/, void* state) {
  Pass& pass = *static_cast<Pass*>(state);
  if (pass.modules_to_skip > 0) {
    --pass.modules_to_skip;
    return 0;
  }
  const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  if (first == segments.end()) return 0;
  const Elf64_Addr start = module->dlpi_addr + first->p_vaddr;
  // A library that another thread is loading is listed at once, but found only when relocated.
  const link_map* const map = module_at(start);
  if (map == nullptr) pass.is_complete = false;
  if (map == nullptr || is_own(reinterpret_cast<void*>(start))) return 0;
  const Tables tables = tables_of(*map);
  for (const std::span relocations : {tables.calls, tables.addresses}) {
    for (const Elf64_Rela& relocation : relocations) hook_import(*module, *map, tables, relocation);
  }
  return 0;
}

int count_module(dl_phdr_info* /*module*/, std::size_t /*size*/, void* count) {
  ++*static_cast<std::size_t*>(count);
  return 0;
}

[[gnu::constructor(101)]] void hook_imports_at_start() { hook_new_imports(); }

}  // namespace

// The outer iteration holds the loader's lock on its list, so no library comes or goes meanwhile.
// Nothing under it may call dlsym, which takes the loader's locks in the other order.
void hook_new_imports() {
  const int program_errno = errno;
  list_modules();
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t /*size*/, void* /*nothing*/) {
        static constinit std::size_t loads_seen = 0;
        const std::size_t loads = first->dlpi_adds - loads_seen;
        if (loads == 0) return 1;
        // New libraries are at the end of the list. To visit an old one again changes nothing.
        std::size_t count = 0;
        dl_iterate_phdr(count_module, &count);
        Pass pass{.modules_to_skip = count - std::min(count, loads)};
        dl_iterate_phdr(hook_module, &pass);
        if (pass.is_complete) loads_seen = first->dlpi_adds;
        return 1;
      },
      nullptr);
  if (std::exchange(is_loading_deeply, false)) --deep_loads;
  errno = program_errno;
}

void expect_deep_binding() {
  if (!std::exchange(is_loading_deeply, true)) ++deep_loads;
}

bool is_api_name(std::string_view name) {
  return cuda::is_hooked(name) || opencl::is_hooked(name) || cublas::is_hooked(name);
}

void* hook_for(std::string_view name, void* definition) {
  if (!is_code(definition) || is_own(definition)) return definition;
  if (cuda::is_hooked(name)) return cuda::hook_for(name, definition);
  if (opencl::is_hooked(name)) return opencl::hook_for(name, definition);
  if (cublas::is_hooked(name)) return cublas::hook_for(name, definition);
  return is_in_c_library(definition) ? own_export(name) : definition;
}

// The start-up code of every executable and library calls gprof's __gmon_start__ if there is one.
// By then all that is being loaded is relocated, and the caller's constructors have not run.
GPUTRACE_HOOK void before_constructors() asm("__gmon_start__");
void before_constructors() { hook_new_imports(); }

}  // namespace gputrace::interpose
