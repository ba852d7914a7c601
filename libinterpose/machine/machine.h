// What differs between x86-64 and AArch64. The assembly code is in the two files beside this one.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>

// The assembly code needs these as text.
// NOLINTBEGIN(modernize-macro-to-enum)
#define GPUTRACE_HOOK_COUNT 16384
#define GPUTRACE_HOOK_SIZE 104
// NOLINTEND(modernize-macro-to-enum)
#define GPUTRACE_TEXT_OF(value) #value
#define GPUTRACE_TEXT(macro) GPUTRACE_TEXT_OF(macro)

namespace gputrace::interpose::machine {

#ifdef __x86_64__

inline constexpr std::size_t argument_registers = 6;
/// DWARF's number for it.
inline constexpr int frame_pointer_register = 6;
/// Otherwise the callee stores it, wherever it likes.
inline constexpr bool call_pushes_return_address = true;
inline constexpr unsigned call_relocation = R_X86_64_JUMP_SLOT;
inline constexpr unsigned address_relocation = R_X86_64_GLOB_DAT;
inline constexpr unsigned data_relocation = R_X86_64_64;
/// Every glibc has dlsym under this version.
inline constexpr const char* first_glibc = "GLIBC_2.2.5";

constexpr std::uintptr_t without_signature(std::uintptr_t address) { return address; }

#elif defined(__aarch64__) && !defined(__clang__)

inline constexpr std::size_t argument_registers = 8;
inline constexpr int frame_pointer_register = 29;
inline constexpr bool call_pushes_return_address = false;
inline constexpr unsigned call_relocation = R_AARCH64_JUMP_SLOT;
inline constexpr unsigned address_relocation = R_AARCH64_GLOB_DAT;
inline constexpr unsigned data_relocation = R_AARCH64_ABS64;
inline constexpr const char* first_glibc = "GLIBC_2.17";

/// Pointer authentication signs a stored return address in its top bits.
inline std::uintptr_t without_signature(std::uintptr_t address) {
  register std::uintptr_t link asm("x30") = address;
  asm("hint 7" : "+r"(link));  // xpaclri
  return link;
}

#else
// Clang's __builtin_dwarf_cfa gives the frame pointer on AArch64.
#error "gputrace needs x86-64, or AArch64 with GCC."
#endif

/// Calls `function` with a return address among the `size` bytes at `code`, so that the library
/// holding them appears to be the caller. If they have no suitable instructions, or a shadow stack
/// forbids it, the call is a plain one.
void* call_from(const char* code, std::size_t size, void* (*function)(void*, const char*),
                void* handle, const char* name);

}  // namespace gputrace::interpose::machine
