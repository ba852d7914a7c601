#include "launcher/cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "launcher/support/descriptor.h"
#include "launcher/support/text.h"

namespace gputrace {

void tell(std::string_view message) {
  write_all(STDERR_FILENO, fmt::format("gputrace: {}\n", printable(message)));
}

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE)
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
}

bool wants_colour(int descriptor) {
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void ProgressBar::show(double share, std::string_view words) {
  constexpr double cells = 30;
  const auto full = static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * cells);
  draw(
      fmt::format("gputrace: [{:<{}}] {}", std::string(full, '#'), static_cast<int>(cells), words));
}

void ProgressBar::draw(const std::string& line) {
  if (isatty(STDERR_FILENO) == 0 || (line.empty() && width_ == 0)) return;
  write_all(STDERR_FILENO, fmt::format("\r{:<{}}\r", line, std::max<std::size_t>(width_, 1)));
  width_ = line.size();
}

Progress::Progress(const char* activity) {
  if (isatty(STDERR_FILENO) == 0) return;
  thread_ = std::jthread([activity](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never_notified;
    std::string line;
    for (int seconds = 1; !never_notified.wait_for(lock, stop, std::chrono::seconds(1),
                                                   [&] { return stop.stop_requested(); });
         ++seconds) {
      // The first update starts a new line, in case the program's output did not end in a newline.
      const char start = line.empty() ? '\n' : '\r';
      line = fmt::format("gputrace: {} ({} s)", activity, seconds);
      write_all(STDERR_FILENO, start + line);
    }
    if (!line.empty()) write_all(STDERR_FILENO, fmt::format("\r{:{}}\r", "", line.size()));
  });
}

}  // namespace gputrace
