// Runs a program so that it sees its own changes to files, and nobody else does.
//
// A tracer process starts the program, and a seccomp filter stops it at each system call that names
// a file. The tracer then swaps the path for one in the run's FileView. That needs no privilege and
// no namespace, so it works in a container, and it holds for static programs too. If the tracer is
// killed, so is the run, and the real files are as they were.
#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "launcher/isolation/file_view.h"

namespace gputrace {

class Isolation {
 public:
  /// The run may write to `folder` directly, and its layer is kept there.
  explicit Isolation(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Call it in a child process, which becomes the tracer and ends as the program does. `set_up`
  /// prepares the view, and `start` replaces the process that it is called in with the program.
  [[noreturn]] void run(const std::function<void(FileView&)>& set_up,
                        const std::function<void()>& start) const;

  /// Once the tracer has ended: see FileView::written.
  [[nodiscard]] std::vector<WrittenFile> written() const;

  /// Tries it out. Returns why it does not work here, or nothing.
  [[nodiscard]] std::string problem() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace gputrace
