// Finds the executable or library that holds an address, without taking a lock.
#pragma once

#include <link.h>

#include <cstdint>

namespace gputrace::interpose {

struct LoadedModule {
  const link_map* map = nullptr;
  /// Its `.eh_frame_hdr`.
  const void* frame_table = nullptr;
};

/// A module is found once it has been relocated.
LoadedModule find_module(std::uintptr_t address);
inline const link_map* module_at(std::uintptr_t address) { return find_module(address).map; }

/// Must follow each load and unload. It takes the loader's locks.
void list_modules();

}  // namespace gputrace::interpose
