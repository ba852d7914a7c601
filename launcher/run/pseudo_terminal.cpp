#include "launcher/run/pseudo_terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

namespace gputrace {
namespace {

bool are_same(const termios& a, const termios& b) {
  return a.c_iflag == b.c_iflag && a.c_oflag == b.c_oflag && a.c_lflag == b.c_lflag &&
         std::ranges::equal(a.c_cc, b.c_cc);
}

}  // namespace

std::optional<PseudoTerminal> PseudoTerminal::like(int real) {
  PseudoTerminal terminal;
  terminal.real = real;
  winsize size{};
  ioctl(real, TIOCGWINSZ, &size);
  if (tcgetattr(real, &terminal.modes_) != 0 ||
      openpty(&terminal.reader, &terminal.writer, nullptr, &terminal.modes_, &size) != 0) {
    return std::nullopt;
  }
  for (const int descriptor : {terminal.reader, terminal.writer})
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return terminal;
}

void PseudoTerminal::keep_in_step() {
  if (winsize size{}; ioctl(real, TIOCGWINSZ, &size) == 0) ioctl(reader, TIOCSWINSZ, &size);
  termios modes{};
  if (tcgetattr(reader, &modes) != 0 || are_same(modes, modes_)) return;
  modes_ = modes;
  tcsetattr(real, TCSADRAIN, &modes);
}

void PseudoTerminal::restore(std::string& bytes) {
  if (std::exchange(holds_return_, false)) bytes.insert(0, 1, '\r');
  if ((modes_.c_oflag & OPOST) == 0 || (modes_.c_oflag & ONLCR) == 0) return;
  pollfd more{reader, POLLIN, 0};
  holds_return_ = bytes.ends_with('\r') && poll(&more, 1, 0) > 0 && (more.revents & POLLIN) != 0;
  if (holds_return_) bytes.pop_back();
  boost::replace_all(bytes, "\r\n", "\n");
}

}  // namespace gputrace
