// Uses _dl_find_object from glibc 2.35 on. For an older glibc, this keeps its own list of modules.
#include "libinterpose/loader/modules.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

namespace gputrace::interpose {

[[gnu::weak, gnu::visibility("default")]] int ask_glibc(std::uintptr_t address,
                                                        void* found) asm("_dl_find_object");

namespace {

/// glibc's `dl_find_object`.
struct FoundObject {
  std::uint64_t flags;
  void* start;
  void* end;
  const link_map* map;
  const void* frame_table;
  std::array<std::uint64_t, 7> reserved;
};

struct Listed {
  /// Zero while the entry is free. It is set last.
  std::atomic<std::uintptr_t> start;
  std::atomic<std::uintptr_t> end;
  std::atomic<const link_map*> map;
  std::atomic<const void*> frame_table;
  bool is_still_loaded;
};

// They are written only under the loader's lock on its own list.
constinit std::array<Listed, 8192> listed{};
constinit std::atomic<std::size_t> listed_count = 0;

std::span<Listed> entries() { return std::span(listed).first(listed_count); }

struct Listing {
  /// How many modules had been loaded when all of them were relocated.
  std::uint64_t loads = 0;
  const link_map* next = nullptr;
};

int list_module(dl_phdr_info* module, std::size_t /*size*/, void* state) {
  Listing& listing = *static_cast<Listing*>(state);
  const link_map* const map = listing.next;
  listing.next = map->l_next;
  std::uintptr_t start = UINTPTR_MAX;
  std::uintptr_t end = 0;
  const void* frame_table = nullptr;
  for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    const std::uintptr_t address = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) frame_table = reinterpret_cast<const void*>(address);
    if (segment.p_type != PT_LOAD) continue;
    start = std::min(start, address);
    end = std::max(end, address + segment.p_memsz);
  }
  Listed* free = nullptr;
  for (Listed& entry : entries()) {
    if (entry.start == 0) free = &entry;
    if (entry.start == start && entry.end == end && entry.map == map &&
        entry.frame_table == frame_table) {
      entry.is_still_loaded = true;
      return 0;
    }
  }
  if (module->dlpi_adds != listing.loads) return 0;
  if (free == nullptr && listed_count == listed.size()) return 0;
  if (free == nullptr) free = &listed[listed_count++];
  free->end = end;
  free->map = map;
  free->frame_table = frame_table;
  free->is_still_loaded = true;
  free->start = start;
  return 0;
}

int list_if_changed(dl_phdr_info* first, std::size_t /*size*/, void* state) {
  static constinit std::uint64_t changes_seen = 0;
  Listing& listing = *static_cast<Listing*>(state);
  const std::uint64_t changes = first->dlpi_adds + first->dlpi_subs;
  if (changes == changes_seen) return 1;
  for (Listed& entry : entries()) entry.is_still_loaded = false;
  listing.next = _r_debug.r_map;
  dl_iterate_phdr(list_module, &listing);
  for (Listed& entry : entries()) {
    if (!entry.is_still_loaded) entry.start = 0;
  }
  if (first->dlpi_adds == listing.loads) changes_seen = changes;
  return 1;
}

}  // namespace

LoadedModule find_module(std::uintptr_t address) {
  if (ask_glibc != nullptr) {
    FoundObject object;
    return ask_glibc(address, &object) == 0 ? LoadedModule{object.map, object.frame_table}
                                            : LoadedModule{};
  }
  if (listed_count == 0) list_modules();
  // A library may be mapped between the loader's own segments, so the highest start address wins.
  LoadedModule found;
  std::uintptr_t latest = 0;
  for (const Listed& entry : entries()) {
    const std::uintptr_t start = entry.start;
    if (start <= latest || address < start || address >= entry.end) continue;
    const LoadedModule own{entry.map, entry.frame_table};
    if (entry.start != start) continue;
    found = own;
    latest = start;
  }
  return found;
}

void list_modules() {
  if (ask_glibc != nullptr) return;
  Listing listing;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t /*size*/, void* loads) {
        *static_cast<std::uint64_t*>(loads) = first->dlpi_adds;
        return 1;
      },
      &listing.loads);
  // This returns only when no other thread is in dlopen.
  Dl_info nothing;
  dladdr(&listing, &nothing);
  dl_iterate_phdr(list_if_changed, &listing);
}

}  // namespace gputrace::interpose
