#include "launcher/run/capture.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "trace/environment.h"

namespace gputrace {
namespace {

/// /dev/null takes anything. Other devices may care who writes, or refuse it.
bool can_be_relayed(int descriptor, const struct stat& status) {
  struct stat null{};
  stat("/dev/null", &null);
  return !S_ISBLK(status.st_mode) &&
         (!S_ISCHR(status.st_mode) || isatty(descriptor) != 0 || status.st_rdev == null.st_rdev);
}

}  // namespace

Redirections Capture::start() {
  Redirections redirections;
  struct stat previous{};
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status{};
    // A descriptor that closes on exec is only reserved: the program will find it closed.
    if (fcntl(descriptor, F_GETFD) != 0 || fstat(descriptor, &status) != 0) continue;
    // Two streams to one place share a relay, which keeps them in order.
    if (status.st_dev == previous.st_dev && status.st_ino == previous.st_ino) {
      if (!relays_.empty()) redirections[descriptor] = relays_.back().input();
    } else if (S_ISREG(status.st_mode)) {
      const bool appends = (fcntl(descriptor, F_GETFL) & O_APPEND) != 0;
      files_.push_back({descriptor, appends ? status.st_size : lseek(descriptor, 0, SEEK_CUR),
                        Spool(spool_of(descriptor))});
    } else if (can_be_relayed(descriptor, status)) {
      if (const auto relay = Relay::start(descriptor, spool_of(descriptor))) {
        redirections[descriptor] = relays_.emplace_back(*relay).input();
      }
    }
    previous = status;
  }
  return redirections;
}

void Capture::finish() {
  for (const Relay& relay : relays_) relay.catch_up();
  read_files();
  for (File& file : files_) file.spool.finish();
}

void Capture::read_files() {
  std::string buffer(Spool::tail_size, '\0');
  for (auto& [descriptor, read_until, spool] : files_) {
    std::ifstream file("/proc/self/fd/" + std::to_string(descriptor),
                       std::ios::binary | std::ios::ate);
    const off_t end = file.tellg();
    if (end == read_until) continue;
    // A log that has been emptied, as by logrotate, is read from its start.
    if (end < read_until) read_until = 0;
    while (read_until < end &&
           file.seekg(read_until)
               .read(buffer.data(), std::min(std::ssize(buffer), end - read_until))) {
      spool.add({buffer.data(), static_cast<std::size_t>(file.gcount())});
      read_until += file.gcount();
    }
    spool.save();
  }
}

std::filesystem::path Capture::spool_of(int descriptor) const {
  return folder_ / (environment::output_prefix + std::to_string(descriptor));
}

}  // namespace gputrace
