// A traced thread that is stopped at the start of a system call.
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace gputrace {

/// Its functions throw std::system_error if the thread's memory cannot be reached.
class Tracee {
 public:
  explicit Tracee(pid_t thread);

  [[nodiscard]] pid_t thread() const { return thread_; }
  [[nodiscard]] long call_number() const;
  [[nodiscard]] std::uint64_t argument(int index) const;

  [[nodiscard]] std::string read(std::uint64_t address, std::size_t size) const;
  [[nodiscard]] std::string read_path(std::uint64_t address) const;
  void write(std::uint64_t address, std::string_view bytes) const;

  void set_argument(int index, std::uint64_t value);
  /// Puts the bytes on the thread's stack, and makes the argument point to them.
  void set_argument(int index, std::string_view bytes);
  /// The call returns this without being made.
  void skip(long result);

  /// If so, call restore() when the system call ends, since compilers rely on the registers.
  [[nodiscard]] bool is_changed() const { return is_changed_; }
  void restore();

 private:
  void load(user_regs_struct& registers) const;
  void store(user_regs_struct& registers) const;

  pid_t thread_;
  user_regs_struct original_{};
  user_regs_struct current_{};
  /// The part of the stack that has been borrowed, and what it held.
  std::uint64_t borrowed_at_ = 0;
  std::string borrowed_;
  bool is_changed_ = false;
};

/// The processor's AUDIT_ARCH value, by which a seccomp filter tells its system calls from others'.
extern const std::uint32_t native_architecture;

}  // namespace gputrace
