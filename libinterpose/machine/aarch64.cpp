// The assembly code for AArch64. loader/hooks.cpp and loader/dl_hooks.cpp say what it is for. Newer
// instructions are written in their `hint` form, which older processors ignore.
#ifdef __aarch64__

#include <algorithm>
#include <array>
#include <span>

#include "libinterpose/machine/machine.h"

// A stub passes its hook in x16, which carries no argument.
asm(".set .Lhook_count, " GPUTRACE_TEXT(GPUTRACE_HOOK_COUNT));
asm(".set .Lhook_size, " GPUTRACE_TEXT(GPUTRACE_HOOK_SIZE));
asm(R"(
  .pushsection .text
  .macro landing_pad
  hint 34  // bti c
  .endm
  .macro begin name, visibility=.hidden
  .globl \name
  \visibility \name
  .type \name, %function
\name:
  .cfi_startproc
  .endm

  .balign 16
  begin gputrace_stubs
  .set .Loffset, 0
  .rept .Lhook_count
  landing_pad
  adrp x16, gputrace_hooks + .Loffset
  add x16, x16, :lo12:gputrace_hooks + .Loffset
  b .Lto_routine
  .set .Loffset, .Loffset + .Lhook_size
  .endr
.Lto_routine:
  ldar x17, [x16]
  br x17
  .cfi_endproc

  .macro begin_with_arguments name, visibility=.hidden
  begin \name, \visibility
  landing_pad
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  stp x6, x7, [sp, -16]!
  stp x4, x5, [sp, -16]!
  stp x2, x3, [sp, -16]!
  stp x0, x1, [sp, -16]!
  .endm
  .macro restore_arguments
  ldp x0, x1, [sp], 16
  ldp x2, x3, [sp], 16
  ldp x4, x5, [sp], 16
  ldp x6, x7, [sp], 16
  .endm
  .macro leave
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_restore x29
  .cfi_restore x30
  .cfi_def_cfa sp, 0
  .endm

  begin_with_arguments gputrace_intercept
  mov x0, x16
  mov x1, x29
  mov x2, sp
  ldr x17, [x16, 8]
  blr x17
  leave
  ret
  .cfi_endproc

  // The loader's stub for a lazy slot expects that slot, which is the hook's subject, in x16.
  begin_with_arguments gputrace_pass
  ldr x17, [x16, 24]
  stp x8, x17, [sp, -16]!
  stp q6, q7, [sp, -32]!
  stp q4, q5, [sp, -32]!
  stp q2, q3, [sp, -32]!
  stp q0, q1, [sp, -32]!
  mov x0, x16
  ldr x17, [x16, 8]
  blr x17
  mov x17, x0
  ldp q0, q1, [sp], 32
  ldp q2, q3, [sp], 32
  ldp q4, q5, [sp], 32
  ldp q6, q7, [sp], 32
  ldp x8, x16, [sp], 16
  restore_arguments
  leave
  br x17
  .cfi_endproc

  .irp name, dlsym, dlopen, dlmopen
  begin_with_arguments \name, .globl
  bl gputrace_choose_\name
  mov x17, x0
  restore_arguments
  leave
  br x17
  .cfi_endproc
  .size \name, . - \name
  .endr

  // It pushes a frame record for the epilogue at x3 to pop, signed if w4 says so.
  .type gputrace_bounce, %function
gputrace_bounce:
  mov x17, x2
  cbz x3, 2f
  mov x16, 1
  hint 40  // chkfeat x16
  cbz x16, 2f
  cbz w4, 1f
  hint 25  // paciasp
1:
  stp x29, x30, [sp, -16]!
  mov x30, x3
2:
  br x17
  .popsection
)");

namespace gputrace::interpose::machine {

extern "C" [[gnu::visibility("hidden")]] void* gputrace_bounce(void* handle, const char* name,
                                                               void* (*function)(void*,
                                                                                 const char*),
                                                               const void* epilogue, int is_signed);

void* call_from(const char* code, std::size_t size, void* (*function)(void*, const char*),
                void* handle, const char* name) {
  constexpr std::uint32_t pop_frame_record = 0xa8c17bfd;
  constexpr std::uint32_t autiasp = 0xd50323bf;
  constexpr std::uint32_t ret = 0xd65f03c0;
  const std::span words(reinterpret_cast<const std::uint32_t*>(code), size / sizeof ret);
  // Every library that has start-up code has one of the two.
  auto epilogue = std::ranges::search(words, std::array{pop_frame_record, ret});
  const bool is_signed = epilogue.empty();
  if (is_signed) epilogue = std::ranges::search(words, std::array{pop_frame_record, autiasp, ret});
  void* const volatile found = gputrace_bounce(
      handle, name, function, epilogue.empty() ? nullptr : epilogue.data(), is_signed);
  return found;
}

}  // namespace gputrace::interpose::machine

#endif
