// The names in the trace folder by which the interposer finds the launcher's terminal relays.
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cstdio>

namespace gputrace::trace {

/// A symbolic link from a stand-in terminal to the real one.
inline std::array<char, 64> terminal_link_name(const struct stat& stand_in) {
  std::array<char, 64> name{};
  std::snprintf(name.data(), name.size(), "terminal-%lx-%lx", stand_in.st_dev, stand_in.st_rdev);
  return name;
}

/// The socket of the relay for descriptor `stream`. It goes through a descriptor of the folder,
/// whose path may be too long for an address.
inline sockaddr_un relay_address(int folder, int stream) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/relay-%d", folder,
                stream);
  return address;
}

}  // namespace gputrace::trace
