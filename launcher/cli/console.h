// What the commands share in talking to the user.
#pragma once

#include <string>
#include <string_view>
#include <thread>

namespace gputrace {

inline constexpr int usage_status = 2;
/// As for env and timeout: the wrapper itself failed.
inline constexpr int own_failure_status = 125;

/// One line on stderr, after "gputrace: ".
void tell(std::string_view message);

/// Writes a command's result to stdout. Throws if it cannot, unless the reader has gone.
void print(std::string_view text);

bool wants_colour(int descriptor);

/// While it lives, a terminal shows a bar.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { draw(""); }

  void show(double share, std::string_view words);

 private:
  void draw(const std::string& line);

  std::size_t width_ = 0;
};

/// While it lives, and from its first second on, a terminal shows that gputrace is at work.
class Progress {
 public:
  explicit Progress(const char* activity);

 private:
  std::jthread thread_;
};

}  // namespace gputrace
