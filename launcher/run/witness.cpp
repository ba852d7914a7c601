#include "launcher/run/witness.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>
#include <utility>

#include "launcher/run/preload.h"
#include "launcher/run/witness/protocol.h"
#include "launcher/support/child_signal.h"

namespace gputrace {
namespace {

constexpr int longest_answer_ms = 5000;

bool send_request(int socket, witness::Request request) {
  return send(socket, &request, sizeof request, MSG_NOSIGNAL) == sizeof request;
}

}  // namespace

Witness::Witness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  // The witness never sends signals. It writes to this pipe, and O_ASYNC sends gputrace a SIGCONT.
  if (pipe2(wake_pipe_.data(), O_CLOEXEC | O_NONBLOCK) == 0) {
    fcntl(wake_pipe_[0], F_SETOWN, getpid());
    fcntl(wake_pipe_[0], F_SETSIG, SIGCONT);
    fcntl(wake_pipe_[0], F_SETFL, O_NONBLOCK | O_ASYNC);
  }
  posix_spawn_file_actions_adddup2(&actions, wake_pipe_[1], STDOUT_FILENO);

  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::string name = witness::program_name;
  const std::array<char*, 2> arguments{name.data(), nullptr};
  const std::array<char*, 1> no_environment{};
  if (posix_spawn(&process_, (library_folder() / name).c_str(), &actions, &attributes,
                  arguments.data(), no_environment.data()) != 0)
    process_ = -1;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
}

bool Witness::has_seen(const siginfo_t& signal) {
  // The job may have been stopped as a whole, and only gputrace continued.
  if (signal.si_signo == SIGCONT) signal_child(process_, SIGCONT);
  witness::Sighting sighting;
  pollfd answered{socket_, POLLIN, 0};
  if (send_request(socket_, {.signal = signal.si_signo}) &&
      poll(&answered, 1, longest_answer_ms) > 0 &&
      read(socket_, &sighting, sizeof sighting) == sizeof sighting) {
    return sighting.signal != 0 && sighting.code == signal.si_code &&
           sighting.sender == signal.si_pid;
  }
  dismiss();
  // A terminal's hang-up goes to the session's leader alone.
  return signal.si_code == SI_KERNEL && (signal.si_signo != SIGHUP || getsid(0) != getpid());
}

bool Witness::wake_with(pid_t stopped) const {
  for (char ring = 0; read(wake_pipe_[0], &ring, 1) > 0;) {
  }
  return send_request(socket_, {.stopped = stopped});
}

void Witness::dismiss() {
  close(std::exchange(socket_, -1));
  for (int& end : wake_pipe_) close(std::exchange(end, -1));
  if (process_ <= 0) return;
  signal_child(process_, SIGKILL);
  waitpid(std::exchange(process_, -1), nullptr, 0);
}

}  // namespace gputrace
