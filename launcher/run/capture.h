// Gets a copy of what the program prints into the trace folder.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

#include "launcher/run/relay.h"
#include "launcher/run/spawn.h"
#include "launcher/run/spool.h"

namespace gputrace {

class Capture {
 public:
  explicit Capture(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Redirections start();
  /// Brings the copies of files up to date, for a report on a run that is still going.
  void read_files();
  /// Call it once the program has ended.
  void finish();

 private:
  /// A file needs no relay: it can be read.
  struct File {
    int descriptor;
    off_t read_until;
    Spool spool;
  };

  [[nodiscard]] std::filesystem::path spool_of(int descriptor) const;

  std::filesystem::path folder_;
  std::vector<Relay> relays_;
  std::vector<File> files_;
};

}  // namespace gputrace
