// What elfutils' configure would find with glibc and zlib.
#define PACKAGE_VERSION "0.192"
#define HAVE_DECL_MEMPCPY 1
#define HAVE_DECL_MEMRCHR 1
#define HAVE_DECL_POWEROF2 1
#define HAVE_DECL_RAWMEMCHR 1
#define HAVE_DECL_REALLOCARRAY 1
#define HAVE_ERROR_H 1
#define HAVE_MREMAP 1
#define HAVE_STDATOMIC_H 1
#define HAVE_SYS_USER_REGS 1
#define SIZEOF_LONG 8
#define STRERROR_R_CHAR_P 1
#define USE_ZLIB 1

// Nothing is disassembled, and the tables for these would have to be generated.
#define i386_disasm bpf_disasm
#define riscv_disasm bpf_disasm
#define x86_64_disasm bpf_disasm

#include <eu-config.h>
