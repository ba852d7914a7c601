#include "launcher/run/terminal_link.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/terminal.h"

namespace gputrace {
namespace {

/// After `su`, a terminal cannot be opened by its own name.
const char* path_of_terminal(int descriptor) {
  const char* const name = ttyname(descriptor);
  if (name != nullptr && access(name, R_OK | W_OK) == 0) return name;
  return tcgetsid(descriptor) == getsid(0) ? "/dev/tty" : nullptr;
}

}  // namespace

int publish_terminal(const PseudoTerminal& terminal, const std::filesystem::path& folder) {
  const char* const real = path_of_terminal(terminal.real);
  struct stat stand_in{};
  if (real == nullptr || fstat(terminal.writer, &stand_in) != 0) return -1;
  std::error_code ignored;
  std::filesystem::create_symlink(real, folder / trace::terminal_link_name(stand_in).data(),
                                  ignored);

  const int place = open(folder.c_str(), O_PATH | O_CLOEXEC);
  const sockaddr_un address = trace::relay_address(place, terminal.real);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool listens =
      bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(listener, SOMAXCONN) == 0;
  close(place);
  if (!listens) close(listener);
  return listens ? listener : -1;
}

}  // namespace gputrace
