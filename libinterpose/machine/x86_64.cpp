// The assembly code for x86-64. loader/hooks.cpp and loader/dl_hooks.cpp say what it is for.
#ifdef __x86_64__

#include <cstring>

#include "libinterpose/machine/machine.h"

// A stub passes its hook in r11, which carries no argument.
asm(".set .Lhook_count, " GPUTRACE_TEXT(GPUTRACE_HOOK_COUNT));
asm(".set .Lhook_size, " GPUTRACE_TEXT(GPUTRACE_HOOK_SIZE));
asm(R"(
  .pushsection .text
  .macro begin name, visibility=.hidden
  .globl \name
  \visibility \name
  .type \name, @function
\name:
  .cfi_startproc
  .endm

  .balign 16
  begin gputrace_stubs
  .set .Loffset, 0
  .rept .Lhook_count
  endbr64
  lea gputrace_hooks + .Loffset(%rip), %r11
  jmp *(%r11)
  .balign 16
  .set .Loffset, .Loffset + .Lhook_size
  .endr
  .cfi_endproc

  .macro begin_with_arguments name
  begin \name
  endbr64
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  .irp register, r9, r8, rcx, rdx, rsi, rdi
  push %\register
  .endr
  mov %r11, %rdi
  .endm

  begin_with_arguments gputrace_intercept
  mov %rbp, %rsi
  mov %rsp, %rdx
  call *8(%r11)
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc

  begin_with_arguments gputrace_pass
  push %rax
  sub $136, %rsp
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\i, 16 * \i(%rsp)
  .endr
  call *8(%r11)
  mov %rax, %r11
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
  movups 16 * \i(%rsp), %xmm\i
  .endr
  add $136, %rsp
  .irp register, rax, rdi, rsi, rdx, rcx, r8, r9, rbp
  pop %\register
  .endr
  .cfi_def_cfa %rsp, 8
  jmp *%r11
  .cfi_endproc

  .irp name, dlsym, dlopen, dlmopen
  begin \name, .globl
  endbr64
  .irp register, rdi, rsi, rdx
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  call gputrace_choose_\name
  .irp register, rdx, rsi, rdi
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%rax
  .cfi_endproc
  .size \name, . - \name
  .endr

  .type gputrace_bounce, @function
gputrace_bounce:
  jrcxz 1f
  xor %eax, %eax
  rdsspq %rax
  test %rax, %rax
  jnz 1f
  lea 2f(%rip), %rax
  push %rax
  push %rcx
1:
  jmp *%rdx
2:
  ret
  .popsection
)");

namespace gputrace::interpose::machine {

extern "C" [[gnu::visibility("hidden")]] void* gputrace_bounce(
    void* handle, const char* name, void* (*function)(void*, const char*), const void* ret);

void* call_from(const char* code, std::size_t size, void* (*function)(void*, const char*),
                void* handle, const char* name) {
  constexpr int ret = 0xc3;
  void* const volatile found =
      gputrace_bounce(handle, name, function, std::memchr(code, ret, size));
  return found;
}

}  // namespace gputrace::interpose::machine

#endif
