#include "launcher/isolation/tracee.h"

#include <elf.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <system_error>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr int argument_count = 6;
constexpr std::uint64_t word_size = sizeof(long);
/// A function may keep data this far below the stack pointer.
constexpr std::uint64_t red_zone = 128;

#ifdef __x86_64__
constexpr std::uint32_t audit_architecture = AUDIT_ARCH_X86_64;

auto& argument_in(auto& registers, int index) {
  return *std::array{&registers.rdi, &registers.rsi, &registers.rdx,
                     &registers.r10, &registers.r8,  &registers.r9}
              .at(static_cast<std::size_t>(index));
}
auto& result_in(user_regs_struct& registers) { return registers.rax; }
std::uint64_t number_in(const user_regs_struct& registers) { return registers.orig_rax; }
std::uint64_t stack_of(const user_regs_struct& registers) { return registers.rsp; }
void cancel_call(pid_t /*thread*/, user_regs_struct& registers) { registers.orig_rax = ~0ULL; }
#else
constexpr std::uint32_t audit_architecture = AUDIT_ARCH_AARCH64;

auto& argument_in(auto& registers, int index) { return registers.regs[index]; }
auto& result_in(user_regs_struct& registers) { return registers.regs[0]; }
std::uint64_t number_in(const user_regs_struct& registers) { return registers.regs[8]; }
std::uint64_t stack_of(const user_regs_struct& registers) { return registers.sp; }
void cancel_call(pid_t thread, user_regs_struct& /*registers*/) {
  int none = -1;
  iovec number{&none, sizeof none};
  ptrace(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, &number);
}
#endif

}  // namespace

const std::uint32_t native_architecture = audit_architecture;

Tracee::Tracee(pid_t thread) : thread_(thread) {
  load(original_);
  current_ = original_;
  borrowed_at_ = (stack_of(original_) - red_zone) & ~(word_size - 1);
}

long Tracee::call_number() const { return static_cast<long>(number_in(original_)); }

std::uint64_t Tracee::argument(int index) const { return argument_in(original_, index); }

std::string Tracee::read(std::uint64_t address, std::size_t size) const {
  const std::uint64_t first = address & ~(word_size - 1);
  std::string bytes;
  while (first + bytes.size() < address + size) {
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, thread_, first + bytes.size(), nullptr);
    if (errno != 0) throw std::system_error(EFAULT, std::generic_category());
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  return bytes.substr(address - first, size);
}

std::string Tracee::read_path(std::uint64_t address) const {
  // A word at a time, since the memory may end after the path.
  for (std::string path; path.size() < PATH_MAX;) {
    const std::size_t known = path.size();
    path += read(address + known, word_size - (address + known) % word_size);
    if (const std::size_t end = path.find('\0', known); end != npos) return path.substr(0, end);
  }
  throw std::system_error(ENAMETOOLONG, std::generic_category());
}

void Tracee::write(std::uint64_t address, std::string_view bytes) const {
  const std::uint64_t first = address & ~(word_size - 1);
  const std::uint64_t end = (address + bytes.size() + word_size - 1) & ~(word_size - 1);
  std::string words = read(first, end - first);
  words.replace(address - first, bytes.size(), bytes);
  for (std::size_t at = 0; at < words.size(); at += word_size) {
    long word = 0;
    std::memcpy(&word, &words[at], sizeof word);
    if (ptrace(PTRACE_POKEDATA, thread_, first + at, word) != 0)
      throw std::system_error(EFAULT, std::generic_category());
  }
}

void Tracee::set_argument(int index, std::uint64_t value) {
  argument_in(current_, index) = value;
  is_changed_ = true;
  store(current_);
}

void Tracee::set_argument(int index, std::string_view bytes) {
  const std::uint64_t start = (borrowed_at_ - bytes.size()) & ~(word_size - 1);
  borrowed_.insert(0, read(start, borrowed_at_ - start));
  borrowed_at_ = start;
  write(start, bytes);
  set_argument(index, start);
}

void Tracee::skip(long result) {
  write(borrowed_at_, borrowed_);
  is_changed_ = false;
  current_ = original_;
  cancel_call(thread_, current_);
  result_in(current_) = static_cast<std::uint64_t>(result);
  store(current_);
}

void Tracee::restore() {
  load(current_);
  const std::uint64_t result = result_in(current_);
  for (int i = 0; i < argument_count; ++i) argument_in(current_, i) = argument(i);
  result_in(current_) = result;
  store(current_);
  write(borrowed_at_, borrowed_);
}

// These fail only if the thread has been killed, and it then makes no call.
void Tracee::load(user_regs_struct& registers) const {
  iovec all{&registers, sizeof registers};
  ptrace(PTRACE_GETREGSET, thread_, NT_PRSTATUS, &all);
}

void Tracee::store(user_regs_struct& registers) const {
  iovec all{&registers, sizeof registers};
  ptrace(PTRACE_SETREGSET, thread_, NT_PRSTATUS, &all);
}

}  // namespace gputrace
